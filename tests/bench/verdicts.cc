// Measures how often verdicts and bisections are wrong: over recorded noise, and live on this
// machine beside Google Benchmark's compare.py. The argument "recorded" or "live" picks one part.

#include <iostream>
#include <thread>
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "common/output/page.h"
#include "common/status/exit_code.h"
#include "tests/analyzer/recorded_lab.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

constexpr int kVerdictTrials = 6000;
constexpr int kBisectTrials = 2400;
constexpr int kLiveUnchanged = 100;
constexpr int kLiveSlowed = 40;
constexpr double kSlowdown = 1.1;

output::Text Percent(int count, int of) {
  return {absl::StrFormat("%.2f%% (%d of %d)", 100.0 * count / of, count, of)};
}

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

// Sweeps memory in bursts of up to a second, half of the time.
void BeBusy(const std::stop_token& stop, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<char> memory(size_t{64} << 20U);
  while (!stop.stop_requested()) {
    for (const absl::Time end = absl::Now() + absl::Milliseconds(random() % 1000);
         absl::Now() < end;)
      std::memset(memory.data(), static_cast<char>(random()), memory.size());
    absl::SleepFor(absl::Milliseconds(random() % 1000));
  }
}

std::string SubjectCommand() {
  return absl::StrCat(PERFLAB_BINARY_DIR, "/tests/bench_subject ", kLiveUnchanged, " ", kLiveSlowed,
                      " --benchmark_min_time=0.003");
}

// All of the base and then all of the diff, with as many repetitions as fit the time.
void AddComparePy(World& world, absl::Duration time, const std::string& when,
                  output::TextTable& table) {
  const absl::Time start = absl::Now();
  world.Shell(SubjectCommand() + " --benchmark_repetitions=4 >/dev/null 2>&1");
  const int64_t repetitions = 4 * time / (2 * (absl::Now() - start));
  for (const char* side : {"base", "SLOW"}) {
    Background& running = world.Start(absl::StrCat(
        "env ", side, "=1 ", SubjectCommand(), " --benchmark_repetitions=", repetitions,
        " --benchmark_out=$HOME/", side, ".json >/dev/null 2>&1"));
    while (!running.HasEnded()) absl::SleepFor(absl::Seconds(1));
  }
  world.Shell(
      "cd; /usr/bin/python3 /usr/share/benchmark/compare.py -d told.json benchmarks base.json "
      "SLOW.json >/dev/null");
  const Json told = Json::parse(Contents(world / "told.json"));
  std::map<std::string, double> changes;
  for (const Json& row : told) {
    const std::string name = row["name"];
    if (name.ends_with("_median"))
      changes[name.substr(0, name.rfind('_'))] = row["measurements"][0]["time"];
  }
  for (const double threshold : {0.0, 0.05}) {
    int wrong = 0;
    int found = 0;
    for (const Json& row : told) {
      const std::string name = row["name"];
      if (!changes.contains(name) || row["utest"]["time_pvalue"] >= 0.05) continue;
      wrong += name.starts_with("same") && std::abs(changes[name]) > threshold ? 1 : 0;
      found += name.starts_with("slowed") && changes[name] > threshold ? 1 : 0;
    }
    table.rows.push_back(
        {{absl::StrCat(when, ": compare.py", threshold > 0 ? ", ignoring under 5%" : "")},
         Percent(wrong, kLiveUnchanged),
         Percent(found, kLiveSlowed),
         {"-"},
         {absl::StrCat(repetitions)},
         {absl::StrCat(repetitions)}});
  }
}

void Live(bool busy, output::TextTable& table) {
  std::vector<std::jthread> neighbours;
  for (unsigned seed = 0; busy && seed < std::thread::hardware_concurrency(); ++seed)
    neighbours.emplace_back(BeBusy, seed);
  World world;
  world.Commit({{"perflab.toml",
                 ProjectWith(absl::StrCat(
                     "run = '", SubjectCommand(), " --benchmark_out={output}'\n",
                     "[configurations.usual]\n[configurations.slow]\nenv = { SLOW = '1' }"))}});
  world.Up();
  const absl::Time start = absl::Now();
  world.Shell(
      "perflab run --revision HEAD --base-configuration usual --diff-configuration slow "
      "--noise 0 --metric time --detach");
  Background& waiting = world.Start("perflab run --attach 1");
  while (!waiting.HasEnded()) absl::SleepFor(absl::Seconds(1));
  const absl::Duration time = absl::Now() - start;
  VerdictRates same;
  VerdictRates slowed;
  const Json rows = world.Data("matrix --run 1 --noise 0 --metric time").Rows();
  for (const Json& row : rows) {
    v1::Cell cell;
    if (row["verdict"] == "Slower") cell.set_verdict(v1::VERDICT_SLOWER);
    if (row["verdict"] == "Faster") cell.set_verdict(v1::VERDICT_FASTER);
    cell.set_ratio_low(row["ratio_low"]);
    cell.set_ratio_high(row["ratio_high"]);
    cell.set_base_count(row["base_count"]);
    row["benchmark"].get<std::string>().starts_with("same") ? same.Add(cell, 1)
                                                            : slowed.Add(cell, 1 / kSlowdown);
  }
  const std::string when =
      absl::StrCat(busy ? "Busy" : "Alone", ", ", absl::ToInt64Seconds(time), " s");
  table.rows.push_back(RatesRow(when + ": perflab", same, slowed));
  AddComparePy(world, time, when, table);
}

}  // namespace

}  // namespace perflab::test

int main(int count, char** arguments) {
  using namespace perflab::test;  // NOLINT(google-build-using-namespace)
  return perflab::CatchAll("bench_verdicts", [&] {
    const std::string part = count > 1 ? arguments[1] : "";
    if (part != "live" && std::filesystem::exists(RealData())) {
      Recorded();
    } else if (part != "live") {
      std::cout << "Skipped the recorded noise: there is no " << RealData() << ".\n\n";
    }
    if (part == "recorded") return 0;
    perflab::output::TextTable table = RatesTable("Live");
    for (const bool busy : {false, true}) Live(busy, table);
    Print(table);
    return 0;
  });
}
