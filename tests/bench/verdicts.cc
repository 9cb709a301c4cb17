// bench_verdicts [recorded | bisections | launches [FILE]... | live | lab | cost [SUITE]... |
// counts [SUITE]... | errors [SUITE]... | services]: measures how often verdicts and bisections are
// wrong, over recorded noise and on this machine, and what a verdict costs.

#include <iostream>
#include "absl/strings/str_format.h"
#include "common/output/page.h"
#include "common/system/exit_code.h"
#include "tests/analyzer/recorded_lab.h"
#include "tests/analyzer/recorded_launches.h"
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

void RecordedVerdicts() {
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
}

void RecordedBisections() {
  const std::vector<Recording> noise = RecordedNoise();
  output::TextTable bisections{{{"64 commits"},
                                {"Right commit"},
                                {"Wrong commit"},
                                {"Only a range"},
                                {"Runs"},
                                {"Launches"}}};
  const auto bisect = [&](const std::string& title, const std::vector<Recording>& own,
                          double slowdown) {
    const BisectRates rates = ReplayBisections(own, slowdown, kBisectTrials);
    bisections.rows.push_back(
        {{title},
         slowdown == 1 ? output::Text{"-"} : Percent(rates.right, kBisectTrials),
         Percent(rates.wrong, kBisectTrials),
         Percent(rates.ranges, kBisectTrials),
         Mean(rates.experiments, kBisectTrials),
         Mean(static_cast<double>(rates.launches), kBisectTrials)});
  };
  bisect("A step of 10%", noise, kSlowdown);
  bisect("No change", noise, 1);
  bisect("A step of 10%, in whole-suite launches", RecordedNoise("whole-suite.csv"), kSlowdown);
  Print(bisections);
}

// Of the recordings' held-out halves, or of all of the files that are named.
void FewLaunches(std::span<const std::string> files) {
  std::vector<std::pair<std::string, LaunchFiles>> recordings;
  for (const std::string& file : files) recordings.emplace_back(file, LoadLaunches(file));
  for (const char* harness : {"google-benchmark", "go", "jmh"}) {
    if (files.empty()) recordings.emplace_back(harness, HeldOutLaunches(harness));
  }
  output::TextTable table{{{"Unchanged launches"},
                           {"A side"},
                           {"Firm, unchanged (target 2%)"},
                           {"Firm, twofold (97%)"},
                           {"Firm, 50% slower (90%)"},
                           {"Firm, 20% slower"}}};
  for (const auto& [name, recorded] : recordings) {
    for (const auto& [side, replay] : {std::pair("1", LaunchReplay()),
                                       {"1, with history", {.with_history = true}},
                                       {"3", {.launches = 3}},
                                       {"5", {.launches = 5}}}) {
      std::vector<output::Text>& row =
          table.rows.emplace_back(std::vector<output::Text>{{name}, {side}});
      for (const double slowdown : {1.0, 2.0, 1.5, 1.2}) {
        const FirmVerdicts found =
            ReplayLaunches(recorded, {replay.launches, slowdown, replay.with_history});
        row.push_back(Percent(found.firm, found.trials));
      }
    }
  }
  Print(table);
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
    if (!live && part != "recorded" && part != "launches" && part != "cost" && part != "errors" &&
        part != "lab" && part != "bisections" && part != "counts" && part != "services")
      throw std::runtime_error("unknown part; see ./dev --help");
    if (part.empty() || part == "recorded") RecordedVerdicts();
    if (part.empty() || part == "recorded" || part == "bisections") RecordedBisections();
    if (part.empty() || part == "recorded" || part == "launches") FewLaunches(names);
    if (live || part == "lab") BenchLab();
    if (live || part == "errors") BenchErrors(names);
    if (live || part == "counts") BenchCounts(names);
    if (live || part == "services") BenchServices();
    if (live || part == "cost") BenchCost(names);
    return 0;
  });
}
