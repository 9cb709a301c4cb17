// How often fresh verdicts are wrong, beside Google Benchmark's compare.py given the same time.
#include <iostream>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "tests/bench/live.h"

namespace perflab::test {
namespace {

void PrintRates(const std::string& what, const Verdicts& verdicts) {
  const int all = verdicts.unchanged + verdicts.slowed;
  std::cout << absl::StrFormat("| %s | %s | %s | %s | %.1f |\n", what,
                               Share(verdicts.wrong, verdicts.unchanged),
                               Share(verdicts.found, verdicts.slowed),
                               Share(verdicts.inconclusive, all), 1.0 * verdicts.rounds / all)
            << std::flush;
}

// All of the base and then all of the diff, with as many repetitions as fit the time. Changes under
// 5% are ignored.
Verdicts ComparePy(const World& world, const LiveSuite& suite, absl::Duration time) {
  const std::string command =
      absl::StrCat("BENCHMARKS=", suite.benchmarks,
                   " ~/bench --benchmark_min_time=0.002 >/dev/null 2>&1 --benchmark_repetitions=");
  const absl::Time start = absl::Now();
  world.Shell(command + "4");
  const int64_t repetitions = 4 * time / (2 * (absl::Now() - start));
  for (const char* side : {"USUAL", "SLOW"})
    world.Shell(absl::StrCat(side, "=1 ", command, repetitions, " --benchmark_out=$HOME/", side));
  world.Shell(
      "cd; mv USUAL usual.json; mv SLOW slow.json; /usr/bin/python3 "
      "/usr/share/benchmark/compare.py "
      "-d told.json benchmarks usual.json slow.json >/dev/null");
  const Json told = Json::parse(Contents(world / "told.json"));
  std::map<std::string, double> changes;
  for (const Json& row : told) {
    const std::string name = row["name"];
    if (name.ends_with("_median"))
      changes[name.substr(0, name.rfind('_'))] = row["measurements"][0]["time"];
  }
  Verdicts verdicts;
  for (const Json& row : told) {
    const std::string name = row["name"];
    if (!changes.contains(name)) continue;
    const bool slowed = name.starts_with("slowed");
    const bool firm = row["utest"]["time_pvalue"] < 0.05 && std::abs(changes[name]) > 0.05;
    ++(slowed ? verdicts.slowed : verdicts.unchanged);
    verdicts.rounds += static_cast<int>(repetitions);
    if (firm) ++(slowed && changes[name] > 0 ? verdicts.found : verdicts.wrong);
  }
  return verdicts;
}

// The first run knows nothing of the noise, and the others do.
Verdicts PrintRuns(const LiveSuite& suite, bool busy) {
  const bool is_large = suite.benchmarks > 100;
  const int runs = is_large ? 4 : 2;
  World world(absl::Hours(2));
  SetUpSides(world, suite);
  const std::vector<std::jthread> neighbours =
      busy ? StartNeighbours() : std::vector<std::jthread>();
  Verdicts verdicts;
  absl::Duration took;
  for (int done = 0; done < runs; ++done) {
    const LiveRun run = CompareSides(world, suite);
    verdicts.Add(run.verdicts);
    took += run.took / runs;
  }
  const std::string what = absl::StrCat(suite.name, busy ? ", busy, " : ", quiet, ",
                                        absl::ToInt64Seconds(took), " s a run: ");
  PrintRates(what + "perflab", verdicts);
  if (is_large) PrintRates(what + "`compare.py`", ComparePy(world, suite, took));
  return verdicts;
}

}  // namespace

void BenchErrors(std::span<const std::string> names) {
  const Choice choice =
      Choose(names, {"google-benchmark-130", "go", "criterion", "pytest-benchmark"});
  std::cout << "| Live | False verdicts | 10% slowdowns found | Inconclusive | Rounds |\n"
               "|---|--:|--:|--:|--:|\n";
  Verdicts all;
  for (const LiveSuite& suite : choice.suites) {
    for (const bool busy : choice.busy) all.Add(PrintRuns(suite, busy));
  }
  PrintRates("All of perflab's", all);
  std::cout << '\n';
}

}  // namespace perflab::test
