#include "formats/profiles/instruction_counts.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/status/status.h"
#include "formats/profiles/counting_methods.h"
#include "formats/profiles/perf_stat.h"

namespace perflab::profiles {
namespace {

using formats::Measurement;

absl::string_view FileAt(const ToolFiles& files, const std::string& path) {
  const auto found = files.find(path);
  return found == files.end() ? "" : found->second;
}

InstructionCount CountFromTotals(Counter counter, const Costs& totals) {
  return {counter, {.stacks = {{{""}, totals}}}};
}

InstructionCount CountFromInstructions(Counter counter, double instructions) {
  Costs totals;
  totals[kInstructions] = instructions;
  return CountFromTotals(counter, totals);
}

// The first of each benchmark that has values, in the order of the results.
std::vector<const Measurement*> MainMeasurements(const formats::Results& results) {
  std::vector<const Measurement*> main;
  for (const Measurement& one : results.measurements) {
    if (one.outcome == formats::Outcome::kOk &&
        std::ranges::count(main, one.benchmark, &Measurement::benchmark) == 0)
      main.push_back(&one);
  }
  return main;
}

absl::StatusOr<double> NanosecondsOf(const Measurement& measurement) {
  std::vector<double> values;
  for (const auto& launch : measurement.launches)
    std::ranges::copy(launch, std::back_inserter(values));
  std::ranges::sort(values);
  const double centre = values.empty() ? measurement.summary->centre : values[values.size() / 2];
  if (measurement.unit == formats::kNanoseconds) return centre;
  if (measurement.unit == "ops/s" && centre > 0) return 1e9 / centre;
  return BadInput("it is measured in ", measurement.unit, ", which tells no time of an operation");
}

absl::StatusOr<InstructionCount> TotalsIn(const ToolFiles& files, const std::string& folder) {
  if (const auto count = CountedInstructions(FileAt(files, folder + "counters.csv")))
    return CountFromInstructions(Counter::kHardware, *count);
  const Costs totals = TotalsOf(DumpsIn(files, folder));
  if (totals[kInstructions] <= 0) return BadInput("nothing counted its instructions");
  return CountFromTotals(Counter::kCallgrind, totals);
}

absl::StatusOr<InstructionCount> CountGo(const ToolFiles& files, absl::string_view benchmark) {
  for (const absl::string_view line : absl::StrSplit(FileAt(files, "operations.txt"), '\n')) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    uint64_t operations = 0;
    if (words.size() != 4 || !absl::SimpleAtoi(words[1], &operations) || operations == 0 ||
        (benchmark != words[2] && benchmark != words[3] + "." + words[2]))
      continue;
    ASSIGN_OR_RETURN(const InstructionCount few, TotalsIn(files, words[0] + "-few/"));
    ASSIGN_OR_RETURN(const InstructionCount many, TotalsIn(files, words[0] + "-many/"));
    Costs per_operation = many.profile.Total();
    per_operation -= few.profile.Total();
    per_operation *= 1 / static_cast<double>(operations);
    for (double& cost : per_operation) cost = std::max(cost, 0.0);
    // The runtime's idle threads wait all the while.
    per_operation[kWaitingNs] = per_operation[kKernelNs] = 0;
    return CountFromTotals(many.counter, per_operation);
  }
  return BadInput("its result was not among the plain lines on standard output; leave out -json, ",
                  "and any redirection");
}

absl::StatusOr<InstructionCount> CountLoop(const ToolFiles& files, const formats::Results& results,
                                           std::span<const Measurement* const> all, size_t own) {
  if (absl::StrContains(all[own]->benchmark, "/threads:") &&
      !absl::EndsWith(all[own]->benchmark, "/threads:1"))
    return BadInput("its threads each run a timed loop of their own");
  const std::vector<std::vector<Dump>> samples = LastSamples(results.format, DumpsIn(files));
  if (samples.empty() || std::ranges::any_of(samples, &std::vector<Dump>::empty))
    return BadInput("Callgrind did not see the harness's timed loop; do not strip the program");
  if (samples.size() != all.size())
    return BadInput(
        "the launch ran several benchmarks, since its command could not be made to select one; set "
        "the suite's format, and take filters out of the command");
  if (all[own]->last_operations <= 0)
    return BadInput("its results do not say how many operations it ran; report every repetition");
  InstructionCount counted{.profile = ReadDumps(samples[own])};
  counted.profile.Scale(1 / all[own]->last_operations);
  return counted;
}

}  // namespace

std::vector<Dump> DumpsIn(const ToolFiles& files, absl::string_view folder) {
  std::vector<Dump> dumps;
  for (const auto& [path, bytes] : files) {
    if (path.starts_with(absl::StrCat(folder, "callgrind.out.")))
      std::ranges::copy(DumpsOf(bytes), std::back_inserter(dumps));
  }
  return dumps;
}

absl::StatusOr<InstructionCount> CountLaunch(const ToolFiles& files) {
  if (files.contains("counters.csv")) return TotalsIn(files, "");
  InstructionCount counted{.profile = ReadDumps(DumpsIn(files))};
  if (counted.profile.stacks.empty()) return BadInput("nothing counted its instructions");
  return counted;
}

absl::StatusOr<InstructionCount> CountOperation(const ToolFiles& files,
                                                absl::string_view planned_format,
                                                const formats::Results& results,
                                                const std::string& benchmark) {
  const CountingMethod counting = CountingMethodOf(results.format);
  if (counting == CountingMethod::kLaunch) {
    return BadInput("results in the format ", results.format, " do not tell where an operation ",
                    "starts; with format = \"command\", the whole launch is counted");
  }
  if (planned_format.empty() && !absl::StartsWith(results.format, "google-benchmark"))
    return BadInput("its harness does not show in its command; set format = \"", results.format,
                    "\"");
  if (counting == CountingMethod::kGo) return CountGo(files, benchmark);
  const std::vector<const Measurement*> all = MainMeasurements(results);
  const auto own = std::ranges::find(all, benchmark, &Measurement::benchmark);
  if (own == all.end()) return BadInput("it gave no result while it was counted");
  if (counting == CountingMethod::kLoop && !files.contains("clock.txt"))
    return CountLoop(files, results, all, own - all.begin());
  ASSIGN_OR_RETURN(const double time, NanosecondsOf(**own));
  if (counting == CountingMethod::kLoop) {
    if (absl::StrContains(benchmark, "/manual_time")) return BadInput("it keeps its own time");
    return CountFromInstructions(Counter::kHardware, time / ClockScaleOf(results.format));
  }
  if (all.size() > 1)
    return BadInput("the launch ran several cases of it, and counters cannot tell them apart");
  const std::optional<double> rate = SteadyInstructionRate(FileAt(files, "counters.csv"));
  if (!rate) return BadInput("nothing counted its instructions");
  return CountFromInstructions(Counter::kHardwareRate, *rate * time);
}

}  // namespace perflab::profiles
