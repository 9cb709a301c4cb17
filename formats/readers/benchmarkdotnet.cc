// BenchmarkDotNet's JSON reports, full or brief.
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "formats/core/platform_names.h"
#include "formats/readers/benchmarkdotnet.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"

namespace perflab::formats {
namespace benchmarkdotnet {
namespace {

Facts FactsOf(Json host) {
  const absl::string_view system = host["OsVersion"].Text();
  return {.os = NormaliseOs(system),
          .os_version = std::string(SystemName(system)),
          .arch = NormaliseArch(host["Architecture"].Text()),
          .processor = std::string(host["ProcessorName"].Text()),
          .cores = CoreCount(host["LogicalCoreCount"].Text()),
          .runtime = std::string(RuntimeName(host["RuntimeVersion"].Text())),
          .harness = Versioned("BenchmarkDotNet", host["BenchmarkDotNetVersion"].Text())};
}

std::string FullNameOf(Json benchmark) {
  if (benchmark["FullName"].has_value()) return std::string(benchmark["FullName"].String());
  const absl::string_view space = benchmark["Namespace"].Text();
  const absl::string_view parameters = benchmark["Parameters"].Text();
  return absl::StrCat(space, space.empty() ? "" : ".", benchmark["Type"].String(), ".",
                      benchmark["Method"].String(),
                      parameters.empty() ? "" : absl::StrCat("(", parameters, ")"));
}

// The job in a DisplayInfo of the form "Type.Title: job(settings) [parameters]".
absl::string_view JobOf(Json benchmark) {
  const absl::string_view display = benchmark["DisplayInfo"].Text();
  const std::string title = absl::StrCat(benchmark["MethodTitle"].Text(), ": ");
  const size_t start = display.find(title);
  absl::string_view job =
      start == absl::string_view::npos ? display : display.substr(start + title.size());
  const absl::string_view parameters = benchmark["Parameters"].Text();
  if (!parameters.empty()) {
    job = job.substr(0,
                     job.find(absl::StrCat(" [", parameters.substr(0, parameters.find('=')), "=")));
  }
  const size_t open = job.find('(');
  if (open != absl::string_view::npos && IsGeneratedJobId(job.substr(0, open))) {
    return absl::StripSuffix(job.substr(open + 1), ")");
  }
  return job;
}

// Warm-up, pilot and overhead rows are left out. Result rows have overhead and outliers removed.
std::vector<Json> ResultRows(Json benchmark) {
  std::vector<Json> rows;
  for (const Json row : benchmark["Measurements"].Items()) {
    if (row["IterationStage"].Text() == "Result" || row["IterationMode"].Text() == "Result")
      rows.push_back(row);
  }
  return rows;
}

// BenchmarkDotNet writes NaN, such as the error of one sample, as "".
std::optional<double> NumberIfAny(Json value) {
  return value.Text().empty() ? std::nullopt : value.OptionalNumber();
}

void ReadTimes(Json benchmark, Collector::Slot time, Collector& out) {
  const Json statistics = benchmark["Statistics"];
  const std::vector<Json> values = statistics["OriginalValues"].Items().ToVector();
  const std::vector<Json> rows = ResultRows(benchmark);
  // Only the rows tell launches apart, and only they exist in early versions.
  const bool several_launches =
      !rows.empty() && rows.size() == values.size() &&
      rows.front()["LaunchIndex"].Text() != rows.back()["LaunchIndex"].Text();
  if (values.empty() || several_launches) {
    absl::flat_hash_map<absl::string_view, size_t> launches;
    for (const Json row : rows) {
      const size_t launch =
          launches.emplace(row["LaunchIndex"].Text(), launches.size()).first->second;
      const double operations = row["Operations"].Number();
      if (operations > 0) {
        out.AddSample(row.location(), time, row["Nanoseconds"].Number() / operations, launch);
      } else {
        row["Operations"].Reject("a positive count");
      }
    }
  } else {
    out.AddSamples(statistics["OriginalValues"], time);
  }
  const std::optional<double> mean = statistics["Mean"].OptionalNumber();
  const std::optional<double> median = statistics["Median"].OptionalNumber();
  if (!values.empty() || (!mean && !median)) return;
  out.SetSummary(statistics.location(), time,
                 Summary{.centre = median ? *median : *mean,
                         .mean = mean,
                         .median = median,
                         .error = NumberIfAny(statistics["ConfidenceInterval"]["Margin"]),
                         .stddev = NumberIfAny(statistics["StandardDeviation"]),
                         .min = statistics["Min"].OptionalNumber(),
                         .max = statistics["Max"].OptionalNumber()});
}

// Version 0.13.1 gives it only among the metrics.
std::optional<double> BytesAllocated(Json entry) {
  const std::optional<double> stated =
      entry["Memory"]["BytesAllocatedPerOperation"].OptionalNumber();
  if (stated.value_or(0) != 0) return stated;
  for (const Json metric : entry["Metrics"].Items()) {
    if (metric["Descriptor"]["Id"].Text() == "Allocated Memory" && metric["Value"].is_number() &&
        metric["Value"].Number() >= 0) {
      return metric["Value"].Number();
    }
  }
  return stated;
}

void ReadMemory(Json entry, size_t benchmark, Collector& out) {
  const Json memory = entry["Memory"];
  // Without a memory diagnoser some versions write the object all the same, with zeros.
  const double operations = memory["TotalOperations"].OptionalNumber().value_or(0);
  if (!(operations > 0)) return;
  if (const std::optional<double> bytes = BytesAllocated(entry)) {
    out.AddSummary(memory.location(), benchmark, kAllocated, NormaliseUnit(kBytes),
                   Summary{*bytes});
  }
  for (size_t generation = 0; generation < kGenerations.size(); ++generation) {
    const std::string key = absl::StrCat("Gen", generation, "Collections");
    const std::optional<double> collections = memory[key].OptionalNumber();
    if (!collections) continue;
    out.AddSummary(memory.location(), benchmark, kGenerations[generation], CollectionsUnit(),
                   Summary{*collections / operations * 1000});
  }
}

// What other diagnosers add, such as hardware counters and the size of the code.
void ReadOtherMetrics(Json entry, size_t benchmark, Collector& out) {
  for (const Json metric : entry["Metrics"].Items()) {
    const Json described = metric["Descriptor"];
    const absl::string_view id = described["Id"].Text();
    const absl::string_view name = described["DisplayName"].Text();
    if (id == "Allocated Memory" || absl::EndsWith(id, "Collects") ||
        !metric["Value"].is_number() || !std::isfinite(metric["Value"].Number()))
      continue;
    const absl::string_view written = described["Unit"].Text();
    Unit unit = NormaliseUnit(written == "Count" ? kCountPerOperation : written);
    if (described["TheGreaterTheBetter"].is_true()) unit.direction = Direction::kHigherIsBetter;
    out.AddSummary(metric.location(), benchmark, CounterMetric(name.empty() ? id : name), unit,
                   Summary{metric["Value"].Number()});
  }
}

bool Recognises(const Document& document) {
  const Json benchmarks = document.json()["Benchmarks"];
  return benchmarks.is_array() &&
         (document.json().Has("HostEnvironmentInfo") || benchmarks.First().Has("Statistics"));
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  out.facts() = FactsOf(document.json()["HostEnvironmentInfo"]);
  const Json benchmarks = document.json()["Benchmarks"];
  absl::flat_hash_map<std::string, int> jobs;
  for (const Json entry : benchmarks.Items()) ++jobs[FullNameOf(entry)];

  for (const Json entry : benchmarks.Items()) {
    const std::string name = FullNameOf(entry);
    const size_t benchmark =
        out.NewBenchmark(entry.location(), name, jobs[name] > 1 ? JobOf(entry) : "");
    const Collector::Slot time = out.MeasureTime(entry.location(), benchmark);
    if (entry["Statistics"].has_value()) {
      ReadTimes(entry, time, out);
      ReadMemory(entry, benchmark, out);
      ReadOtherMetrics(entry, benchmark, out);
    } else {
      out.SetOutcome(time, Outcome::kFailed, "");
    }
  }
}

}  // namespace
}  // namespace benchmarkdotnet

Reader BenchmarkDotNetReader() {
  return {.format = "benchmarkdotnet",
          .recognises = benchmarkdotnet::Recognises,
          .read = benchmarkdotnet::Read,
          .is_json = true,
          .json_keys = {"HostEnvironmentInfo"}};
}

}  // namespace perflab::formats
