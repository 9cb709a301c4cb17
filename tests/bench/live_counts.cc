// How often counted instructions are wrong beside a busy neighbour, and what a verdict costs.

#include <cmath>
#include <iostream>
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "common/output/page.h"
#include "tests/bench/live.h"
#include "tests/harnesses/counted_suites.h"

namespace perflab::test {

void BenchCounts(std::span<const std::string> names) {
  constexpr int kTrials = 10;
  const std::vector<std::jthread> neighbours = StartNeighbours();
  output::TextTable table{{{"Instructions, busy, at 0.5%"},
                           {"1% more work found"},
                           {"False verdicts"},
                           {"Largest change, unchanged"},
                           {"Rounds"},
                           {"Seconds a run"},
                           {"Counted by"}}};
  for (const CountedSuite& suite : CountedSuites()) {
    if (!names.empty() && std::ranges::count(names, suite.name) == 0) continue;
    const World world;
    CommitCountedSuite(world, suite);
    int found = 0;
    int flagged = 0;
    double rounds = 0;
    double largest = 0;
    std::string unit;
    const absl::Time start = absl::Now();
    for (int trial = 0; trial < kTrials; ++trial) {
      const std::string run = "run --local --measure instructions --threshold 0.5% ";
      const Json more = world.Data(run + "--base HEAD~1 --diff HEAD").Rows().at(0);
      const Json same = world.Data(run + "--base HEAD~2 --diff HEAD~1").Rows().at(0);
      found += more["verdict"] == "Slower" ? 1 : 0;
      flagged += same["verdict"] != "Same" ? 1 : 0;
      rounds += more["base_count"].get<double>() + same["base_count"].get<double>();
      largest = std::max(largest, std::abs(same["ratio"].get<double>() - 1));
      unit = same["unit"];
    }
    table.rows.push_back(
        {{suite.name},
         {absl::StrCat(found, " of ", kTrials)},
         {absl::StrCat(flagged, " of ", kTrials)},
         {absl::StrFormat("%.4f%%", 100 * largest)},
         {absl::StrFormat("%.1f", rounds / (2 * kTrials))},
         {absl::StrFormat("%.1f", absl::ToDoubleSeconds(absl::Now() - start) / (2 * kTrials))},
         {unit}});
  }
  output::Page(std::cout, output::Style::kMarkdown).Table(table);
  std::cout << '\n' << std::flush;
}

}  // namespace perflab::test
