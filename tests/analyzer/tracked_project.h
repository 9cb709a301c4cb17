#pragma once

#include <functional>
#include <random>

#include "analyzer/alerts/silence.h"
#include "config/parse.h"
#include "model/alert_queries.h"
#include "tests/analyzer/stored_series.h"
#include "tests/support/protos.h"
#include "tests/support/table.h"

namespace perflab::test {

// A project whose results arrive from a function. Machines are "linux-x64" and the like.
class TrackedProject : public DetectedProject {
 public:
  // Nothing for a benchmark that was not measured.
  using Value = std::function<std::optional<double>(int benchmark, int machine, int revision)>;

  explicit TrackedProject(int benchmarks, size_t machines = 1, const std::string& toml = "")
      : benchmarks_(benchmarks) {
    names.resize(machines);
    *tracked.mutable_config() = Must(config::ParseConfig("project = 'p'\n" + toml, "perflab.toml"));
  }

  // Stores the revisions in [from, to), and detects once.
  void Measure(int from, int to, const Value& value) {
    std::vector<uint32_t> ids;
    for (int benchmark = 0; benchmark < benchmarks_; ++benchmark) {
      v1::Subject subject = shape;
      subject.set_benchmark(absl::StrCat(prefix, benchmark));
      ids.push_back(stored.IdOf(subject));
    }
    for (int revision = from; revision < to; ++revision) {
      for (int machine = 0; machine < std::ssize(names); ++machine) {
        v1::Launch launch;
        launch.set_machine(names[machine]);
        const std::vector<std::string> facts = absl::StrSplit(names[machine], '-');
        launch.mutable_facts()->set_os(facts[0]);
        launch.mutable_facts()->set_arch(facts[1]);
        launch.MergeFrom(circumstances);
        for (int benchmark = 0; benchmark < benchmarks_; ++benchmark) {
          const std::optional<double> measured = value(benchmark, machine, revision);
          if (!measured) continue;
          launch.add_measurements()->set_subject(ids[benchmark]);
          launch.mutable_measurements()->rbegin()->add_samples(*measured);
        }
        stored.Add(revision, std::move(launch));
      }
    }
    Detect();
  }

  // Likewise, and detects after each.
  void MeasureEach(int from, int to, const Value& value) {
    for (int revision = from; revision < to; ++revision) Measure(revision, revision + 1, value);
  }

  // "open regression at 50 to 52 in 240: all 6 platforms", for each alert.
  std::vector<std::string> Summaries() const {
    std::vector<std::string> summaries;
    summaries.reserve(alerts.size());
    for (const v1::Alert& alert : alerts) {
      summaries.push_back(absl::StrCat(model::EnumText(alert.state()), " ",
                                       model::EnumText(alert.kind()), " at ",
                                       model::RangeText(alert.finding().range()), " in ",
                                       alert.finding().series(), ": ", alert.finding().scope()));
    }
    return summaries;
  }

  std::vector<std::string> names = {"linux-x64",     "linux-arm64", "windows-x64",
                                    "windows-arm64", "macos-x64",   "macos-arm64"};
  std::string prefix = "Suite.Class.B";
  v1::Subject shape =
      Proto<v1::Subject>("metric: 'time' unit: 'ns' direction: DIRECTION_LOWER_IS_BETTER");
  v1::Launch circumstances;

 private:
  int benchmarks_;
};

// The same 1% of noise for the same arguments.
inline double Jitter(int benchmark, int machine, int revision) {
  std::mt19937 random(benchmark * 1'000'003U + machine * 10'007U + revision);
  return std::normal_distribution(1.0, 0.01)(random);
}

// 100 ns with a little noise, times the factor of the last of `levels` that has been reached.
inline TrackedProject::Value Levels(const std::map<int, double>& levels) {
  return [=](int benchmark, int machine, int revision) {
    const auto next = levels.upper_bound(revision);
    return 100 * Jitter(benchmark, machine, revision) *
           (next == levels.begin() ? 1 : std::prev(next)->second);
  };
}

}  // namespace perflab::test
