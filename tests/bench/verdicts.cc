// bench_verdicts [recorded | live | lab | cost [SUITE]... | errors [SUITE]...]: measures how often
// verdicts and bisections are wrong, over recorded noise and on this machine, and what a verdict
// costs.

#include <iostream>
#include "absl/strings/str_format.h"
#include "common/output/page.h"
#include "common/status/exit_code.h"
#include "tests/analyzer/recorded_lab.h"
#include "tests/bench/live.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

constexpr int kVerdictTrials = 6000;
constexpr int kBisectTrials = 2400;
constexpr double kSlowdown = 1.1;

output::Text Percent(int count, int of) { return {Share(count, of)}; }

output::Text Mean(double sum, int of) { return {absl::StrFormat("%.1f", sum / of)}; }

void Print(const output::TextTable& table) {
  output::Page(std::cout, output::Style::kMarkdown).Table(table);
  std::cout << '\n' << std::flush;
}

std::vector<output::Text> RatesRow(const std::string& method, const VerdictRates& same,
                                   const VerdictRates& slowed) {
  return {{method},
          Percent(same.slower + same.faster, same.trials),
          Percent(slowed.slower, slowed.trials),
          Percent(same.covered + slowed.covered, same.trials + slowed.trials),
          Mean(same.rounds, same.trials),
          Mean(slowed.rounds, slowed.trials)};
}

output::TextTable RatesTable(const std::string& title) {
  return {{{title},
           {"False verdicts"},
           {"10% slowdowns found"},
           {"Intervals that cover"},
           {"Rounds, unchanged"},
           {"Rounds, slowed"}}};
}

void Recorded() {
  if (!std::filesystem::exists(RealData())) {
    std::cout << "Skipped the recorded noise: there is no " << RealData() << ".\n\n";
    return;
  }
  const std::vector<Recording> noise = RecordedNoise();
  output::TextTable verdicts = RatesTable("Recorded noise");
  const auto add = [&](const std::string& method, uint32_t rounds, bool recheck) {
    const VerdictRates slowed = ReplayVerdicts(noise, kSlowdown, rounds, kVerdictTrials, recheck);
    verdicts.rows.push_back(
        RatesRow(method, ReplayVerdicts(noise, 1, rounds, kVerdictTrials, recheck), slowed));
    return slowed.slower;
  };
  const int found = add("Until sure", 0, false);
  add("Until sure, as a gate", 0, true);
  add("20 rounds", 20, false);
  uint32_t rounds = 20;
  while (rounds < 200 && ReplayVerdicts(noise, kSlowdown, rounds, kVerdictTrials).slower < found)
    rounds += 4;
  add(absl::StrCat(rounds, " rounds, for the same power"), rounds, false);
  Print(verdicts);

  output::TextTable bisections{
      {{"64 commits"}, {"Right commit"}, {"Wrong commit"}, {"Only a range"}, {"Runs"}}};
  for (const double slowdown : {kSlowdown, 1.0}) {
    const BisectRates rates = ReplayBisections(noise, slowdown, kBisectTrials);
    bisections.rows.push_back(
        {{slowdown == 1 ? "No change" : "A step of 10%"},
         slowdown == 1 ? output::Text{"-"} : Percent(rates.right, kBisectTrials),
         Percent(rates.wrong, kBisectTrials),
         Percent(rates.ranges, kBisectTrials),
         Mean(rates.experiments, kBisectTrials)});
  }
  Print(bisections);
}

}  // namespace

}  // namespace perflab::test

int main(int count, char** arguments) {
  using namespace perflab::test;  // NOLINT(google-build-using-namespace)
  return perflab::CatchAll("bench_verdicts", [&] {
    const std::vector<std::string> words(arguments + 1, arguments + count);
    const std::string part = words.empty() ? "" : words.front();
    const auto names = std::span(words).subspan(words.empty() ? 0 : 1);
    const bool live = part.empty() || part == "live";
    if (!live && part != "recorded" && part != "cost" && part != "errors" && part != "lab")
      throw std::runtime_error("unknown part; see ./dev --help");
    if (part.empty() || part == "recorded") Recorded();
    if (live || part == "lab") BenchLab();
    if (live || part == "errors") BenchErrors(names);
    if (live || part == "cost") BenchCost(names);
    return 0;
  });
}
