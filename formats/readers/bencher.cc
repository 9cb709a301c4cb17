// Bencher Metric Format. It has no units, so only Bencher's own measures have one.
#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace bencher {
namespace {

// A measure is given by its name or its slug.
MetricAndUnit MetricOf(absl::string_view key) {
  const std::string slug = absl::StrReplaceAll(absl::AsciiStrToLower(key), {{" ", "-"}});
  if (slug == "latency") return {std::string(kTime), NormaliseUnit(kNanoseconds)};
  if (slug == "throughput") return {std::string(kThroughput), NormaliseUnit("ops/s")};
  if (slug == "build-time") return {slug, NormaliseUnit("s")};
  if (slug == "file-size") return {std::string(kSize), NormaliseUnit(kBytes)};
  if (slug == "allocated") return {std::string(kAllocated), NormaliseUnit(kBytes)};
  return {CounterMetric(key), CounterUnit("")};
}

bool IsMetric(Json metric) {
  return metric.Has("value") && std::ranges::all_of(metric.Members().ToVector(), [](Json field) {
           return field.key() == "value" || field.key() == "lower_value" ||
                  field.key() == "upper_value";
         });
}

// No key of its own marks it, so the first benchmark that has measures must fit exactly.
bool Recognises(const Document& document) {
  if (!document.json().is_object()) return false;
  for (const Json benchmark : document.json().Members()) {
    if (!benchmark.is_object()) return false;
    if (!benchmark.Members().empty())
      return std::ranges::all_of(benchmark.Members().ToVector(), IsMetric);
  }
  return false;
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  for (const Json entry : document.json().Members()) {
    const size_t benchmark = out.NewBenchmark(entry.location(), entry.key());
    for (const Json measure : entry.Members()) {
      const auto [metric, unit] = MetricOf(measure.key());
      Summary summary{measure["value"].Number()};
      const std::optional<double> low = measure["lower_value"].OptionalNumber();
      const std::optional<double> high = measure["upper_value"].OptionalNumber();
      if (low && high) summary.error = std::abs(*high - *low) / 2;
      out.AddSummary(measure.location(), benchmark, metric, unit, summary);
    }
  }
}

}  // namespace
}  // namespace bencher

Reader BencherReader() {
  return {.format = "bencher",
          .recognises = bencher::Recognises,
          .read = bencher::Read,
          .is_json = true,
          .json_keys = {"latency"}};
}

}  // namespace perflab::formats
