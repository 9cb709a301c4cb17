#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/google_benchmark.h"
#include "formats/syntax/numbers.h"
#include "formats/syntax/regex.h"

namespace perflab::formats::google_benchmark {

MetricAndUnit DescribeCounter(absl::string_view key) {
  const std::string name(key);
  if (key == "allocs_per_iter") return {std::string(kAllocations), {"allocs/op"}};
  if (key == "max_bytes_used") return {std::string(kPeakMemory), {std::string(kBytes)}};
  // A total over a number of iterations that varies, so more is not worse.
  if (key == "total_allocated_bytes") return {name, {std::string(kBytes), 1, Direction::kUnknown}};
  if (key == "bytes_per_second") return {name, {"B/s", 1, Direction::kHigherIsBetter}};
  if (key == "items_per_second") return {name, {"items/s", 1, Direction::kHigherIsBetter}};
  // The file does not say which counters are rates, but their names often do.
  if (NormaliseUnit(key).direction == Direction::kHigherIsBetter) {
    return {name, {"1/s", 1, Direction::kHigherIsBetter}};
  }
  return {CounterMetric(key), {"", 1, Direction::kUnknown}};
}

void AddRows(const std::vector<TableRow>& rows, Collector& out) {
  absl::flat_hash_map<absl::string_view, absl::string_view> iterations;
  for (const TableRow& row : rows) iterations.try_emplace(row.name, row.iterations);
  absl::flat_hash_set<size_t> repeated;
  std::map<size_t, Aggregates> stated;  // By measurement.
  for (const TableRow& row : rows) {
    const size_t underscore = std::min(row.name.rfind('_'), row.name.size());
    const absl::string_view stem = row.name.substr(0, underscore);
    const auto mean = iterations.find(absl::StrCat(stem, "_mean"));
    const bool is_aggregate = underscore < row.name.size() && mean != iterations.end() &&
                              mean->second == row.iterations &&
                              iterations.contains(absl::StrCat(stem, "_stddev"));
    const size_t benchmark = out.FindOrAddBenchmark(row.location, is_aggregate ? stem : row.name);
    const absl::string_view aggregate = row.name.substr(underscore);
    if (row.outcome != Outcome::kOk)
      out.SetOutcome(row.location, benchmark, row.outcome, row.message);
    if (!is_aggregate) repeated.insert(benchmark);
    if (is_aggregate &&
        (repeated.contains(benchmark) ||
         (aggregate != "_mean" && aggregate != "_median" && aggregate != "_stddev")))
      continue;
    for (const auto& [metric, number, is_coarse] : row.values) {
      const Collector::Slot slot = out.Measure(row.location, benchmark, metric.name, metric.unit);
      if (!is_aggregate) {
        if (metric.name == kTime)
          out.SetLastOperations(slot, ParseNumber(row.iterations).value_or(0));
        if (is_coarse) {
          out.SetSummary(row.location, slot, CoarseSummary(number));
        } else {
          out.AddSample(row.location, slot, number);
        }
        continue;
      }
      Summary& summary =
          stated.try_emplace(slot.index, Aggregates{row.location}).first->second.summary;
      if (aggregate == "_mean") summary.mean = number * slot.scale;
      if (aggregate == "_median") summary.median = number * slot.scale;
      if (aggregate == "_stddev") summary.stddev = number * slot.scale;
    }
  }
  for (auto& [index, aggregates] : stated) {
    auto& [location, summary] = aggregates;
    summary.centre = summary.median.value_or(summary.mean.value_or(0));
    out.SetSummary(location, {index, 1}, summary);
  }
}

uint32_t CoresIn(absl::string_view text) {
  static const RE2 processors(R"(Run on \((\d+) X )");
  absl::string_view count;
  Search(text, processors, count);
  return CoreCount(count);
}

}  // namespace perflab::formats::google_benchmark
