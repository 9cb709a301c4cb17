// Replays a recording of one unchanged binary on a busy machine. docs/statistics.md has the
// figures.
#include "tests/analyzer/comparing.h"
#include "tests/support/table.h"

namespace perflab::test {
namespace {

constexpr uint32_t kRounds = 20;

// By benchmark, the samples of each launch. Launches 2k and 2k + 1 ran back to back.
std::map<std::string, std::vector<Values>> Recording() {
  std::map<std::string, std::vector<Values>> launches;
  for (TableRow& row : SimpleTable(RealData() / "noise/pairs.csv")) {
    std::vector<Values>& own = launches[row["benchmark"]];
    const size_t launch = std::stoul(row["launch"]);
    own.resize(std::max(own.size(), launch + 1));
    own[launch].push_back(std::stod(row["value"]));
  }
  return launches;
}

// The share of each verdict over every stretch of 20 rounds, in a random order within each round.
std::map<v1::Verdict, double> Replay(double slowdown) {
  std::mt19937 random(1);
  std::vector<v1::Verdict> verdicts;
  for (const auto& [benchmark, launches] : Recording()) {
    for (size_t first = 0; first + size_t{2} * kRounds <= launches.size(); first += 2) {
      PairedRun run;
      run.AddJob("m");
      for (uint32_t round = 0; round < kRounds; ++round) {
        const size_t base = first + size_t{2} * round + random() % 2;
        Values slowed = launches[base ^ 1U];
        for (double& value : slowed) value *= slowdown;
        run.AddLaunch(0, round, launches[base]);
        run.AddLaunch(1, round, slowed);
      }
      verdicts.push_back(run.Matrix("noise { nanoseconds: 0 }").rows(0).cells(0).verdict());
    }
  }
  std::map<v1::Verdict, double> shares;
  for (const v1::Verdict verdict : verdicts)
    shares[verdict] += 1 / static_cast<double>(verdicts.size());
  std::cout << "of " << verdicts.size() << " stretches at " << slowdown
            << " times the time: " << 100 * shares[v1::VERDICT_SLOWER] << "% Slower, "
            << 100 * shares[v1::VERDICT_FASTER] << "% Faster\n";
  return shares;
}

TEST(ErrorRates, AnUnchangedProgramSeldomGetsAVerdict) {
  SKIP_WITHOUT_REAL_DATA();
  std::map<v1::Verdict, double> shares = Replay(1);
  EXPECT_GT(shares[v1::VERDICT_SAME], 0.98);
}

TEST(ErrorRates, ATenPercentSlowdownIsMostlyFound) {
  SKIP_WITHOUT_REAL_DATA();
  std::map<v1::Verdict, double> shares = Replay(1.1);
  EXPECT_GT(shares[v1::VERDICT_SLOWER], 0.85);
  EXPECT_EQ(shares[v1::VERDICT_FASTER], 0);
}

}  // namespace
}  // namespace perflab::test
