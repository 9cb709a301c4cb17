// pyperf's and pyperformance's JSON. Each run is a process. Metadata that all runs or benchmarks
// share is written once, a level up.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "formats/core/platform_names.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace pyperf {
namespace {

// Files from 2016 say "common_metadata" and "samples".
Json MetadataOf(Json holder) {
  return holder[holder.Has("common_metadata") ? "common_metadata" : "metadata"];
}

Json Inherited(Json benchmark, absl::string_view key, Json of_suite) {
  const Json own = MetadataOf(benchmark)[key];
  return own.missing() && !of_suite.missing() ? of_suite : own;
}

// Benchmarks that time a command say nothing of Python, so any benchmark's word will do.
absl::string_view FirstStated(Json suite, absl::string_view key) {
  if (MetadataOf(suite).Has(key)) return MetadataOf(suite)[key].Text();
  for (const Json benchmark : suite["benchmarks"].Items()) {
    if (MetadataOf(benchmark).Has(key)) return MetadataOf(benchmark)[key].Text();
  }
  return "";
}

// `platform` is like "Linux-5.15.0-101-generic-aarch64-with-glibc2.35",
// "macOS-14.2-arm64-arm-64bit" or "Windows-11-10.0.22621-SP0".
absl::string_view MachineIn(const std::vector<absl::string_view>& platform) {
  for (size_t at = 1; at < platform.size(); ++at) {
    const std::string arch = NormaliseArch(platform[at]);
    const bool known = arch == "x64" || arch == "x86" || arch == "arm64" || arch == "arm";
    // Here 386 would be part of the kernel's release.
    if (known && platform[at] != "386") return platform[at];
    if (platform[at] == "with") return platform[at - 1];
  }
  return "";
}

Facts FactsOf(Json suite) {
  const std::vector<absl::string_view> platform =
      absl::StrSplit(FirstStated(suite, "platform"), '-');
  const absl::string_view python = FirstStated(suite, "python_version");
  return {
      .host = std::string(FirstStated(suite, "hostname")),
      .os = NormaliseOs(platform[0]),
      .os_version = platform.size() > 1 ? absl::StrCat(platform[0], " ", platform[1]) : "",
      .arch = PythonProcessArch(MachineIn(platform), FirstStated(suite, "python_compiler"), python),
      .processor = std::string(FirstStated(suite, "cpu_model_name")),
      .cores = CoreCount(FirstStated(suite, "cpu_count")),
      .runtime = Versioned(FirstStated(suite, "python_implementation"),
                           python.substr(0, python.find(' '))),
      .harness = Versioned("pyperf", FirstStated(suite, "perf_version"))};
}

bool Recognises(const Document& document) {
  const Json first = document.json()["benchmarks"].First();
  // Other harnesses' benchmarks have runs too.
  return first["runs"].is_array() && !first["runs"].First().is_number() && !first.Has("alias");
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  const Json suite = document.json();
  out.facts() = FactsOf(suite);
  out.set_revision(FirstStated(suite, "commit_id"));
  const Json suite_name = MetadataOf(suite)["name"];
  const Json suite_unit = MetadataOf(suite)["unit"];
  for (const Json benchmark : suite["benchmarks"].Items()) {
    const Json written = Inherited(benchmark, "unit", suite_unit);
    const Unit unit = CounterUnit(written.missing() ? "second" : written.String());
    const Collector::Slot slot = out.Measure(
        benchmark.location(),
        out.NewBenchmark(benchmark.location(), Inherited(benchmark, "name", suite_name).String()),
        unit.name == kBytes ? kPeakMemory : MetricForUnit(unit), unit);
    size_t launch = 0;
    for (const Json run : benchmark["runs"].Items()) {
      out.AddSamples(run[run.Has("samples") ? "samples" : "values"], slot, launch++);
    }
  }
}

}  // namespace
}  // namespace pyperf

Reader PyperfReader() {
  return {.format = "pyperf",
          .recognises = pyperf::Recognises,
          .read = pyperf::Read,
          .is_json = true,
          .json_keys = {"metadata", "benchmarks"}};
}

}  // namespace perflab::formats
