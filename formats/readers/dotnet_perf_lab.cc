// The *perf-lab-report.json of dotnet/performance: one report, or a combined list of them. A test
// is a microbenchmark that BenchmarkDotNet ran, or a scenario such as a start-up or a size on disk.
#include "formats/readers/dotnet_perf_lab.h"

#include <cmath>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/text/escape.h"
#include "formats/core/platform_names.h"
#include "formats/readers/benchmarkdotnet.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace dotnet_perf_lab {
namespace {

constexpr absl::string_view kTimeOfOperation = "Duration of single invocation";

Facts FactsOf(Json report) {
  const Json os = report["os"];
  // The build's is that of the process, which may be x86 on an x64 system.
  const absl::string_view built = report["build"]["architecture"].Text();
  return {.host = std::string(os["machineName"].Text()),
          .os = NormaliseOs(os["name"].Text()),
          .os_version = std::string(os["name"].Text()),
          .arch = NormaliseArch(built.empty() ? os["architecture"].Text() : built)};
}

std::string RevisionOf(Json report) {
  std::string revision(report["build"]["gitHash"].Text());
  absl::StrAppend(&revision, report["run"]["queue"].Text(),
                  ParameterList(report["run"]["configurations"]));
  return revision;
}

Unit UnitOf(Json counter) {
  Unit unit = NormaliseUnit(counter["metricName"].Text());
  const Json higher = counter["higherIsBetter"];
  if (higher.is_string() || higher.is_number()) higher.Reject("true or false");
  unit.direction = higher.is_true() ? Direction::kHigherIsBetter : Direction::kLowerIsBetter;
  return unit;
}

// The counters that have results, the default one first. The lab writes the others all the same.
std::vector<Json> CountersOf(Json test, Source& source) {
  if (!test["counters"].is_array()) test["counters"].Reject("a list");
  std::vector<Json> counters;
  absl::flat_hash_set<absl::string_view> names;
  for (const Json counter : test["counters"].Items()) {
    const absl::string_view name = counter["name"].String();
    if (!names.insert(name).second) {
      source.Fail(counter.location(), "the counter ", text::Quoted(name),
                  " appears twice in one test; remove one");
    }
    if (counter["results"].missing()) counter["results"].Reject("a list");
    if (counter["defaultCounter"].is_true()) {
      counters.insert(counters.begin(), counter);
    } else if (!counter["results"].Items().empty()) {
      counters.push_back(counter);
    }
  }
  return counters;
}

// As in BenchmarkDotNet's own report, whose versions have spelled these in several ways.
bool ReadMemory(Json counter, size_t benchmark, Collector& out) {
  const absl::string_view name = counter["name"].Text();
  absl::string_view metric = name == "Allocated" || name == "Allocated Memory/Op" ? kAllocated : "";
  for (size_t age = 0; age < kGenerations.size(); ++age) {
    const std::string spaced = absl::StrCat("Gen ", age);
    if (name == absl::StrCat("Gen", age) || name == spaced || name == spaced + "/1k Op")
      metric = kGenerations[age];
  }
  const std::vector<Json> values = counter["results"].Items().ToVector();
  if (metric.empty() || values.size() != 1) return false;
  // A runtime that cannot count its allocations gives NaN.
  if (std::isnan(values[0].Number())) return true;
  const Unit unit = metric == kAllocated ? UnitOf(counter) : CollectionsUnit();
  out.AddSummary(counter.location(), benchmark, metric, unit, Summary{values[0].Number()});
  return true;
}

void ReadMicrobenchmark(const std::vector<Json>& counters, size_t benchmark, Collector& out) {
  for (const Json counter : counters) {
    if (ReadMemory(counter, benchmark, out)) continue;
    const absl::string_view name = counter["name"].Text();
    Unit unit = UnitOf(counter);
    // Until December 2023 these nanoseconds were labelled "ms".
    if (name == "Duration") unit = NormaliseUnit(kNanoseconds);
    // BenchmarkDotNet picks these anew in each run, so a change in them is no change in the code.
    if (name == "Duration" || name == "Operations" || name == "Overhead invocation")
      unit.direction = Direction::kUnknown;
    const std::string metric = name == kTimeOfOperation ? std::string(kTime) : CounterMetric(name);
    out.AddSamples(counter["results"], out.Measure(counter.location(), benchmark, metric, unit));
  }
}

// A scenario starts its program again for each result.
void AddLaunches(Json counter, Collector::Slot slot, Collector& out) {
  size_t launch = 0;
  for (const Json value : counter["results"].Items())
    out.AddSample(value.location(), slot, value.Number(), launch++);
}

void ReadScenario(const std::vector<Json>& counters, size_t benchmark, Collector& out) {
  for (const Json counter : counters) {
    const absl::string_view name = counter["name"].Text();
    Unit unit = UnitOf(counter);
    // One time less another may be negative, which a time in ns may not.
    if (absl::EndsWith(name, " Diff"))
      unit = {std::string(counter["metricName"].Text()), 1, unit.direction};
    const bool is_time = counter["defaultCounter"].is_true() && unit.name == kNanoseconds;
    const std::string metric = is_time ? std::string(kTime) : CounterMetric(name);
    AddLaunches(counter, out.Measure(counter.location(), benchmark, metric, unit), out);
  }
}

// There is a counter for each file, which may be thousands, so each is a benchmark.
void ReadSizes(Json test, const std::vector<Json>& counters, Collector& out) {
  const absl::string_view scenario = test["name"].String();
  for (const Json counter : counters) {
    const size_t benchmark = out.NewBenchmark(
        counter.location(), counter["defaultCounter"].is_true()
                                ? std::string(scenario)
                                : absl::StrCat(scenario, "/", counter["name"].Text()));
    const Unit unit = UnitOf(counter);
    const absl::string_view metric = unit.name == kBytes ? "size" : "count";
    AddLaunches(counter, out.Measure(counter.location(), benchmark, metric, unit), out);
  }
}

void ReadTest(Json test, Source& source, Collector& out) {
  const std::vector<Json> counters = CountersOf(test, source);
  const absl::string_view name = test["name"].String();
  if (test["additionalData"]["criticalErrors"].Text() == "true")
    source.Warn(test.location(), text::Quoted(name), " is of a run that had critical errors");
  if (counters.empty()) {
    const size_t benchmark = out.NewBenchmark(test.location(), name);
    out.MeasureTime(test.location(), benchmark);
  } else if (test["categories"].First().Text() == "SizeOnDisk") {
    ReadSizes(test, counters, out);
  } else if (counters[0]["name"].Text() == kTimeOfOperation) {
    ReadMicrobenchmark(counters, out.NewBenchmark(test.location(), name), out);
  } else {
    ReadScenario(counters, out.NewBenchmark(test.location(), name), out);
  }
}

// One partition's combined list may take in another's.
void GatherReports(Json value, std::vector<Json>& reports) {
  if (!value.is_array()) return reports.push_back(value);
  for (const Json item : value.Items()) GatherReports(item, reports);
}

bool Recognises(const Document& document) {
  Json first = document.json();
  while (first.is_array()) first = first.First();
  return first["tests"].is_array() &&
         ((first.Has("build") && first.Has("os") && first.Has("run")) ||
          first["tests"].First()["counters"].First().Has("metricName"));
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  std::vector<Json> reports;
  GatherReports(document.json(), reports);
  if (reports.empty()) return;
  out.facts() = FactsOf(reports[0]);
  out.set_revision(RevisionOf(reports[0]));
  for (const Json report : reports) {
    if (!report["tests"].is_array()) report["tests"].Reject("a list");
    if (FactsOf(report) != out.facts() || RevisionOf(report) != out.revision()) {
      document.source().Warn(report.location(),
                             "this report is of another machine, commit or configuration than "
                             "the first, but is read as one with it");
    }
    for (const Json test : report["tests"].Items()) ReadTest(test, document.source(), out);
  }
}

}  // namespace
}  // namespace dotnet_perf_lab

Reader DotNetPerfLabReader() {
  return {.format = kDotNetPerfLab,
          .recognises = dotnet_perf_lab::Recognises,
          .read = dotnet_perf_lab::Read,
          .is_json = true,
          .json_keys = {"defaultCounter"}};
}

}  // namespace perflab::formats
