// pytest-benchmark's JSON. Saved runs have only statistics unless --benchmark-save-data was given.
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "formats/core/platform_names.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace pytest_benchmark {
namespace {

Facts FactsOf(Json machine) {
  const Json cpu = machine["cpu"];
  const std::string version =
      absl::StrCat(machine["system"].Text(), " ", machine["release"].Text());
  return {.host = std::string(machine["node"].Text()),
          .os = NormaliseOs(machine["system"].Text()),
          .os_version = std::string(absl::StripAsciiWhitespace(version)),
          .arch = PythonProcessArch(machine["machine"].Text(), machine["python_compiler"].Text(),
                                    cpu["python_version"].Text()),
          .processor = std::string(cpu[cpu.Has("brand_raw") ? "brand_raw" : "brand"].Text()),
          .cores = CoreCount(cpu["count"].Text()),
          .runtime =
              Versioned(machine["python_implementation"].Text(), machine["python_version"].Text())};
}

bool Recognises(const Document& document) {
  const Json benchmarks = document.json()["benchmarks"];
  return benchmarks.is_array() &&
         (document.json().Has("machine_info") || benchmarks.First().Has("fullname"));
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  out.facts() = FactsOf(document.json()["machine_info"]);
  out.facts().harness = Versioned("pytest-benchmark", document.json()["version"].Text());
  out.set_revision(document.json()["commit_info"]["id"].Text());
  for (const Json test : document.json()["benchmarks"].Items()) {
    const size_t benchmark = out.NewBenchmark(test.location(), test["fullname"].String());
    const Collector::Slot time = out.Measure(test.location(), benchmark, kTime, NormaliseUnit("s"));
    const Json stats = test["stats"];
    out.AddSamples(stats["data"], time);
    out.SetSummary(stats.location(), time, StatedSummary(stats));
    if (!test["extra_info"].is_object()) continue;
    for (const Json counter : test["extra_info"].Members()) {
      if (!counter.is_number()) continue;
      out.AddSummary(counter.location(), benchmark, CounterMetric(counter.key()), CounterUnit(""),
                     Summary{counter.Number()});
    }
  }
}

}  // namespace
}  // namespace pytest_benchmark

Reader PytestBenchmarkReader() {
  return {.format = "pytest-benchmark",
          .recognises = pytest_benchmark::Recognises,
          .read = pytest_benchmark::Read,
          .is_json = true,
          .json_keys = {"machine_info", "benchmarks"}};
}

}  // namespace perflab::formats
