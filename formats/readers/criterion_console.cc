// What Criterion.rs prints: an estimate between its bounds, each with a unit of its own.
#include <array>
#include <vector>

#include "absl/strings/match.h"
#include "formats/readers/cargo_targets.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace criterion_console {
namespace {

constexpr absl::string_view kEstimate =
    R"(\[\s*([\d.]+)\s+(\S+)\s+([\d.]+)\s+(\S+)\s+([\d.]+)\s+([^\s\]]+)\s*\])";

struct Estimate {
  Location location;
  Unit unit;
  Summary summary;
};

struct BenchmarkResult {
  Location location;
  size_t name_index;
  std::vector<Estimate> estimates;  // None if it failed.
};

Estimate EstimateIn(absl::string_view line, Source& source) {
  static const RE2 estimate{std::string(kEstimate)};
  std::array<absl::string_view, 6> parts;
  Estimate found{source.LocationOf(line)};
  if (!Search(line, estimate, parts[0], parts[1], parts[2], parts[3], parts[4], parts[5])) {
    FailAsDamaged(line, source);
    return found;
  }
  std::array<double, 3> values = {};
  for (size_t at = 0; at < values.size(); ++at) {
    found.unit = CommonUnit(parts[2 * at + 1]);
    values[at] = PrintedNumber(parts[2 * at], source, found.location) * found.unit.scale;
    found.unit.scale = 1;
  }
  found.summary = {.centre = values[1], .mean = values[1], .error = (values[2] - values[0]) / 2};
  return found;
}

bool Recognises(const Document& document) {
  static const RE2 time(absl::StrCat(R"(time:\s+)", kEstimate));
  return absl::StrContains(document.text(), "time:") && Search(document.text(), time);
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  // The changes since the last run have the same labels, and percentages.
  static const RE2 measured(R"((.*?)\s*(time|thrpt):\s+\[[^%\]]*\]?)");
  static const RE2 started(R"(Benchmarking (.*?)(?:: (?:Warming up|Collecting|Analyzing).*)?)");
  static const RE2 died(
      R"(thread '.*'.* panicked at .*|error: (?:bench failed|process didn't exit).*)");
  Source& source = document.source();
  CargoTargets targets;
  std::vector<BenchmarkResult> results;
  absl::string_view running;
  absl::string_view previous;
  bool failed = false;
  for (const absl::string_view line : LinesOf(source.text())) {
    const Location location = source.LocationOf(line);
    targets.Observe(line);
    absl::string_view name;
    absl::string_view label;
    if (Match(line, started, running)) continue;
    if (Match(line, measured, name, label)) {
      // A long name has a line of its own.
      if (label == "time")
        results.push_back(
            {location, targets.ObserveName(location, name.empty() ? previous : name)});
      if (!results.empty()) results.back().estimates.push_back(EstimateIn(line, source));
      running = "";
    } else if (Match(line, died) &&
               (!running.empty() || (!failed && absl::StartsWith(line, "error")))) {
      results.push_back(
          {location, targets.ObserveName(location, running.empty() ? "cargo bench" : running)});
      running = "";
      failed = true;
    }
    previous = line;
  }
  for (const BenchmarkResult& result : results) {
    const size_t benchmark = targets.Add(result.name_index, out);
    if (result.estimates.empty()) out.SetOutcome(result.location, benchmark, Outcome::kFailed, "");
    for (const auto& [location, unit, summary] : result.estimates)
      out.AddSummary(location, benchmark, MetricForUnit(unit), unit, summary);
  }
}

}  // namespace
}  // namespace criterion_console

Reader CriterionConsoleReader() {
  return {.format = "criterion-console",
          .recognises = criterion_console::Recognises,
          .read = criterion_console::Read,
          .main_format = "criterion",
          .is_console = true};
}

}  // namespace perflab::formats
