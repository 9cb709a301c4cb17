// How often alerts are wrong over recorded noise. docs/figures.md quotes what this prints.
#include <iostream>

#include "analyzer/statistics/descriptive.h"
#include "tests/analyzer/tracked_project.h"

namespace perflab::test {
namespace {

// The launches' medians of each recorded benchmark, in order.
std::vector<std::vector<double>> RecordedLaunches() {
  std::map<std::string, std::map<int, std::vector<double>>> samples;
  for (const std::string file : {"pairs.csv", "whole-suite.csv"}) {
    for (TableRow& row : SimpleTable(RealData() / "noise" / file))
      samples[file + row["benchmark"]][std::stoi(row["launch"])].push_back(std::stod(row["value"]));
  }
  std::vector<std::vector<double>> recordings;
  for (const auto& [name, launches] : samples) {
    recordings.emplace_back();
    for (const auto& [launch, values] : launches)
      recordings.back().push_back(statistics::Median(values));
  }
  return recordings;
}

enum class Replay { kShuffled, kInOrder, kInOrderTogether };

// Each series replays some recording: launches picked at random, or in order from a start of its
// own, or in order from a start that it shares with its machine's other series.
TrackedProject::Value Replayed(Replay replay, unsigned seed) {
  return [replay, seed, recordings = RecordedLaunches()](int benchmark, int machine, int revision) {
    const auto pick = [&](uint64_t one, uint64_t other) {
      uint64_t mixed = ((seed * 8ULL + machine) * 2000 + one) * 2000 + other;
      for (int round = 0; round < 3; ++round)
        mixed = (mixed ^ (mixed >> 31U)) * 0x9E3779B97F4A7C15ULL;
      return mixed >> 32U;
    };
    const std::vector<double>& launches = recordings[benchmark % recordings.size()];
    const uint64_t at = replay == Replay::kShuffled
                            ? pick(benchmark, revision)
                            : pick(replay == Replay::kInOrder ? benchmark : 0, 0) + revision;
    return launches[at % launches.size()];
  };
}

int Setting(const char* name, int usual) {
  const char* given = std::getenv(name);
  return given == nullptr ? usual : std::stoi(given);
}

class AlertRates : public testing::TestWithParam<Replay> {};

TEST_P(AlertRates, AThousandUnchangedBenchmarksFileAtMostOneIssueInAHundredRevisions) {
  SKIP_WITHOUT_REAL_DATA();
  const int seeds = Setting("PERFLAB_ALERT_SEEDS", 1);
  const int stride = Setting("PERFLAB_ALERT_STRIDE", 10);
  int64_t filed = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    TrackedProject project(1000, 6);
    const TrackedProject::Value value = Replayed(GetParam(), seed);
    for (int revision = 0; revision < 100; revision += stride)
      project.Measure(revision, revision + stride, value);
    const auto raised =
        std::ranges::count(project.alerts, v1::Alert::KIND_REGRESSION, &v1::Alert::kind);
    std::cout << "seed " << seed << ": " << raised << '\n' << std::flush;
    filed += raised;
  }
  std::cout << filed << " regressions raised in " << 100 * seeds << " revisions\n";
  EXPECT_LE(filed, seeds);
}

TEST_P(AlertRates, OneCauseInFortyBenchmarksIsOneAlert) {
  SKIP_WITHOUT_REAL_DATA();
  for (int seed = 0; seed < Setting("PERFLAB_ALERT_SEEDS", 1); ++seed) {
    TrackedProject project(100, 6);
    const TrackedProject::Value noise = Replayed(GetParam(), seed);
    project.Measure(0, 360, [&](int benchmark, int machine, int revision) -> std::optional<double> {
      if (revision % 6 != machine) return std::nullopt;
      return *noise(benchmark, machine, revision / 6) *
             (benchmark < 40 && revision >= 250 ? 1.25 : 1);
    });
    EXPECT_THAT(project.Summaries(),
                testing::ElementsAre(testing::MatchesRegex(
                    // A machine that sped up by itself just then hides the step.
                    GetParam() == Replay::kInOrderTogether
                        ? "open regression at 250 in .*"
                        : "open regression at 250 in [12]..: all 6 platforms")));
  }
}

INSTANTIATE_TEST_SUITE_P(Noise, AlertRates,
                         testing::Values(Replay::kShuffled, Replay::kInOrder,
                                         Replay::kInOrderTogether));

}  // namespace

}  // namespace perflab::test
