// What a comparison costs, beside running the harness once on each side.
#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "re2/re2.h"
#include "tests/bench/live.h"

namespace perflab::test {
namespace {

// Without the time that BenchmarkDotNet says it took to build.
absl::Duration ByHand(const World& world, const LiveSuite& suite) {
  absl::Duration took;
  for (const std::string side : {"USUAL", "SLOW"}) {
    const absl::Time start = absl::Now();
    const std::string log =
        world.Shell(absl::StrCat("export ", side, "=1 BENCHMARKS=", suite.benchmarks, "; ",
                                 absl::StrReplaceAll(suite.run, {{"{output}", "$HOME/" + side}}),
                                 " ", suite.by_hand, " 2>&1"));
    took += absl::Now() - start;
    if (double seconds = 0; RE2::PartialMatch(log, R"(\* Done, took \S+ \(([\d.]+) sec)", &seconds))
      took -= absl::Seconds(seconds);
  }
  return took;
}

void PrintCost(World& world, const LiveSuite& suite, absl::Duration by_hand, bool busy) {
  world.Shell("rm -rf ~/.perflab/local/noise");
  const std::vector<std::jthread> neighbours =
      busy ? StartNeighbours() : std::vector<std::jthread>();
  const LiveRun run = CompareSides(world, suite);
  const Verdicts& verdicts = run.verdicts;
  if (verdicts.unchanged + verdicts.slowed != suite.benchmarks)
    throw std::runtime_error(suite.name + " measured other benchmarks than the run by hand");
  const double most = suite.benchmarks > 100 ? 6 : (busy ? 3 : 1);
  const double ratio = absl::FDivDuration(run.took, by_hand);
  const bool met = ratio <= most && 16 * verdicts.inconclusive <= suite.benchmarks;
  std::cout << absl::StrFormat(
                   "| %s | %s | %.0f s | %.1f s | %.2f | %.0f, %s | %.1f s | %d of %d | %d | %d | "
                   "%.0f | %d |\n",
                   suite.name, busy ? "busy" : "quiet", absl::ToDoubleSeconds(by_hand),
                   absl::ToDoubleSeconds(run.took), ratio, most, met ? "met" : "**missed**",
                   absl::ToDoubleSeconds(run.first_verdict), verdicts.found, verdicts.slowed,
                   verdicts.wrong, verdicts.inconclusive, 1.0 * verdicts.rounds / suite.benchmarks,
                   verdicts.at_once)
            << std::flush;
}

}  // namespace

void BenchCost(std::span<const std::string> names) {
  const Choice choice =
      Choose(names, {"google-benchmark", "google-benchmark-130", "go", "criterion", "catch2",
                     "pytest-benchmark", "benchmarkdotnet", "jmh"});
  std::cout << "| Suite | Machine | By hand | perflab | Ratio | Target | First verdict | Found | "
               "False | Inconclusive | Rounds | At once |\n"
               "|---|---|--:|--:|--:|---|--:|--:|--:|--:|--:|--:|\n";
  for (const LiveSuite& suite : choice.suites) {
    World world(absl::Hours(2));
    SetUpSides(world, suite);
    // At its best, with no neighbour.
    const absl::Duration by_hand = ByHand(world, suite);
    for (const bool busy : choice.busy) PrintCost(world, suite, by_hand, busy);
  }
  std::cout << '\n';
}

}  // namespace perflab::test
