// github-action-benchmark's custom JSON: one value for each name. Whether bigger is better is set
// in the workflow, not the file, so only the unit can tell.
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace github_action_benchmark {
namespace {

bool Recognises(const Document& document) {
  const Json first = document.json().First();
  return first.Has("name") && first.Has("value") && first.Has("unit");
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  for (const Json entry : document.json().Items()) {
    const Unit unit = CounterUnit(entry["unit"].String());
    const size_t benchmark = out.NewBenchmark(entry.location(), entry["name"].String());
    const Collector::Slot slot =
        out.Measure(entry.location(), benchmark, MetricForUnit(unit), unit);
    const Json value = entry["value"];
    // JavaScript writes NaN as null. The collector reports a measurement without values.
    if (value.missing() || value.has_value()) out.AddSample(value.location(), slot, value.Number());
  }
}

}  // namespace
}  // namespace github_action_benchmark

Reader GithubActionBenchmarkReader() {
  return {.format = "github-action-benchmark",
          .recognises = github_action_benchmark::Recognises,
          .read = github_action_benchmark::Read,
          .is_json = true,
          .json_keys = {"unit"}};
}

}  // namespace perflab::formats
