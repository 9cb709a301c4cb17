#pragma once

#include <functional>
#include <random>

#include "analyzer/alerts/reconcile.h"
#include "analyzer/alerts/silence.h"
#include "common/config/parse.h"
#include "common/results/alerts.h"
#include "tests/support/protos.h"
#include "tests/support/table.h"

namespace perflab::test {

// A project whose results arrive from a function, and whose alerts are kept as the lab keeps them.
// Revisions are numbers. Machines are "linux-x64" and the like.
class TrackedProject {
 public:
  // Nothing for a benchmark that was not measured.
  using Value = std::function<std::optional<double>(int benchmark, int machine, int revision)>;

  explicit TrackedProject(int benchmarks, size_t machines = 1, const std::string& toml = "")
      : benchmarks_(benchmarks) {
    names.resize(machines);
    *tracked.mutable_config() = Must(config::ParseConfig("project = 'p'\n" + toml, "perflab.toml"));
    results = analyzer::Results(tracked.config().settings());
  }

  // Stores the revisions in [from, to), and detects once.
  void Measure(int from, int to, const Value& value) {
    v1::ReadLaunchesResponse response;
    for (int benchmark = 0; benchmark < benchmarks_; ++benchmark) {
      v1::Subject& subject = *response.add_subjects() = shape;
      subject.set_id(benchmark + 1);
      subject.set_benchmark(absl::StrCat(prefix, benchmark));
    }
    for (int revision = from; revision < to; ++revision) {
      revisions[revision].set_id(absl::StrCat(revision));
      for (int machine = 0; machine < std::ssize(names); ++machine) {
        v1::Launch& launch = *response.add_launches();
        launch.set_id(++launches_);
        launch.set_revision(absl::StrCat(revision));
        launch.set_machine(names[machine]);
        const std::vector<std::string> facts = absl::StrSplit(names[machine], '-');
        launch.mutable_facts()->set_os(facts[0]);
        launch.mutable_facts()->set_arch(facts[1]);
        launch.MergeFrom(circumstances);
        for (int benchmark = 0; benchmark < benchmarks_; ++benchmark) {
          const std::optional<double> measured = value(benchmark, machine, revision);
          if (!measured) continue;
          launch.add_measurements()->set_subject(benchmark + 1);
          launch.mutable_measurements()->rbegin()->add_samples(*measured);
        }
      }
      results.Read(std::exchange(response, {}));
    }
    results.EndReading();
    Detect();
  }

  analyzer::Line Line() const {
    std::vector<v1::Revision> newest_first;
    newest_first.reserve(revisions.size());
    for (const auto& [number, revision] : revisions) newest_first.push_back(revision);
    std::ranges::reverse(newest_first);
    return results.LineOf(newest_first);
  }

  void Detect() {
    const analyzer::Line line = Line();
    const analyzer::Survey survey(results, line, tracked, alerts, steps_);
    Save(analyzer::Reconcile(survey, alerts,
                             {.now = absl::UnixEpoch(), .investigates = investigates}));
  }

  void Save(std::vector<v1::Alert> changed) {
    for (v1::Alert& alert : changed) {
      if (alert.id() == 0) alert.set_id(alerts.size() + 1);
      alerts.resize(std::max<size_t>(alerts.size(), alert.id()));
      alerts[alert.id() - 1] = alert;
    }
  }

  // "open regression at 50 to 52 in 240: all 6 platforms", for each alert.
  std::vector<std::string> Summaries() const {
    std::vector<std::string> summaries;
    summaries.reserve(alerts.size());
    for (const v1::Alert& alert : alerts) {
      summaries.push_back(absl::StrCat(results::WordOf(alert.state()), " ",
                                       results::WordOf(alert.kind()), " at ",
                                       results::RangeText(alert.finding().range()), " in ",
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
  v1::Tracked tracked;
  analyzer::Results results;
  std::map<int, v1::Revision> revisions;
  std::vector<v1::Alert> alerts;
  bool investigates = false;

 private:
  int benchmarks_;
  uint64_t launches_ = 0;
  analyzer::ShiftCache steps_;
};

// The same 1% of noise for the same arguments.
inline double Jitter(int benchmark, int machine, int revision) {
  std::mt19937 random(benchmark * 1'000'003U + machine * 10'007U + revision);
  return std::normal_distribution(1.0, 0.01)(random);
}

}  // namespace perflab::test
