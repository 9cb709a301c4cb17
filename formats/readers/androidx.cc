// The benchmarkData.json of Android's micro- and macrobenchmarks. A metric's name ends in its unit.
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace androidx {
namespace {

MetricAndUnit MetricOf(absl::string_view key) {
  if (key == "timeNs") return {std::string(kTime), NormaliseUnit(kNanoseconds)};
  if (key == "allocationCount") return {std::string(kAllocations), {"allocs/op"}};
  const std::string metric = CounterMetric(key);
  // A frame that is early has a negative overrun, which no time may have.
  if (key == "frameOverrunMs") return {metric, {"ms"}};
  for (const auto& [ending, unit] : {std::pair("Ns", "ns"),
                                     {"Us", "us"},
                                     {"Ms", "ms"},
                                     {"Kb", "KiB"},
                                     {"Uw", "uW"},
                                     {"Uws", "uWs"},
                                     {"JankPercent", "%"}}) {
    if (absl::EndsWith(key, ending)) return {metric, NormaliseUnit(unit)};
  }
  return {metric, CounterUnit("")};
}

bool Recognises(const Document& document) {
  const Json first = document.json()["benchmarks"].First();
  return first.Has("className") && (first.Has("metrics") || first.Has("sampledMetrics"));
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  const Json context = document.json()["context"];
  const Json build = context["build"];
  // The device's model is all that tells its processor.
  out.facts() = {.os = "android",
                 .os_version = Versioned("Android API", build["version"]["sdk"].Text()),
                 .processor = std::string(build["model"].Text()),
                 .cores = CoreCount(context["cpuCoreCount"].Text()),
                 .runtime = Versioned("ART", context["artMainlineVersion"].Text())};
  for (const Json entry : document.json()["benchmarks"].Items()) {
    const size_t benchmark = out.NewBenchmark(
        entry.location(), absl::StrCat(entry["className"].String(), ".", entry["name"].String()));
    for (const Json metric : entry["metrics"].Members()) {
      const auto [name, unit] = MetricOf(metric.key());
      const Collector::Slot slot = out.Measure(metric.location(), benchmark, name, unit);
      out.AddSamples(metric["runs"], slot);
      out.SetSummary(metric.location(), slot, StatedSummary(metric));
    }
    for (const Json metric : entry["sampledMetrics"].Members()) {
      const auto [name, unit] = MetricOf(metric.key());
      const Collector::Slot slot = out.Measure(metric.location(), benchmark, name, unit);
      for (const Json run : metric["runs"].Items()) out.AddSamples(run, slot);
      for (const char* key : {"P50", "P90", "P95", "P99"}) {
        if (!metric[key].has_value()) continue;
        const Summary percentile{metric[key].Number()};
        if (absl::string_view(key) == "P50") {
          out.SetSummary(metric.location(), slot, percentile);
        } else {
          out.AddSummary(metric.location(), benchmark, absl::StrCat(name, " p", key + 1), unit,
                         percentile);
        }
      }
    }
  }
}

}  // namespace
}  // namespace androidx

Reader AndroidXReader() {
  return {.format = "androidx",
          .recognises = androidx::Recognises,
          .read = androidx::Read,
          .is_json = true,
          .json_keys = {"context", "benchmarks"}};
}

}  // namespace perflab::formats
