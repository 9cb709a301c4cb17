#include "analyzer/evidence/inspected.h"

#include <nlohmann/json.hpp>
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "analyzer/statistics/describe.h"
#include "common/formats/read.h"
#include "common/formats/syntax/source.h"
#include "common/results/inspection.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

using ToolFiles = std::map<std::string, absl::string_view>;

// What the benchmark reported while the tool ran it.
std::vector<formats::ResultFile> ResultsAmong(const ToolFiles& files) {
  std::vector<formats::Input> inputs;
  for (const auto& [path, bytes] : files) {
    if (path.starts_with("output") || (path == "stdout" && inputs.empty()))
      inputs.push_back({.file = {path, std::string(bytes)}, .named = false});
  }
  absl::StatusOr<formats::Reading> reading = formats::Read(std::move(inputs));
  return reading.ok() ? std::move(reading->files) : std::vector<formats::ResultFile>();
}

std::optional<formats::ResultFile> ResultAmong(const ToolFiles& files) {
  std::vector<formats::ResultFile> all = ResultsAmong(files);
  return all.empty() ? std::nullopt : std::optional(std::move(all.front()));
}

// A timed command does, and so is a program taken to that writes its own results.
bool DoesFixedWork(const std::optional<formats::ResultFile>& result) {
  return !result || result->results.format == "csv" ||
         result->results.format == "github-action-benchmark";
}

// Of Google Benchmark's last pass through its timed loop, if that was of this benchmark; else 0.
double LastIterations(const formats::ResultFile& result, const std::string& benchmark) {
  const auto json = nlohmann::json::parse(result.raw.front().bytes, nullptr, false);
  double iterations = 0;
  if (!json.is_object()) return iterations;
  for (const auto& entry : json.value("benchmarks", nlohmann::json::array())) {
    if (!entry.is_object() || entry.value("run_type", nlohmann::json()) == "aggregate") continue;
    const auto count = entry.value("iterations", nlohmann::json());
    const bool alone = entry.value("threads", nlohmann::json(1)) == 1;
    const bool own = entry.value("name", nlohmann::json()) == benchmark;
    iterations = own && alone && count.is_number() ? count.get<double>() : 0;
  }
  return iterations;
}

}  // namespace

ToolFiles Inspected::FilesOf(absl::string_view tool) const {
  const std::string folder = results::ToolFolder(arm_, tool) + "/";
  ToolFiles own;
  for (const auto& [path, bytes] : files_) {
    if (path.starts_with(folder)) own[path.substr(folder.size())] = bytes;
  }
  return own;
}

std::optional<std::pair<double, Per>> Inspected::CountedInstructions() const {
  ToolFiles files = FilesOf(results::kCountersTool);
  const auto counters = ParseCounters(files[std::string(results::kCountersFile)]);
  if (!counters) return std::nullopt;
  const auto result = ResultAmong(files);
  if (DoesFixedWork(result)) return {{counters->instructions, Per::kLaunch}};
  const auto& all = result->results.measurements;
  const auto is_own = [&](const formats::Measurement& one) { return one.benchmark == benchmark_; };
  const auto time = std::ranges::find(all, formats::kTime, &formats::Measurement::metric);
  if (!std::ranges::all_of(all, is_own) || time == all.end() || time->launches.empty())
    return std::nullopt;
  return {{counters->instructions / counters->cpu_ns * statistics::Median(time->launches.front()),
           Per::kOperation}};
}

std::optional<std::pair<Profile, Per>> Inspected::CallgrindProfile() const {
  const ToolFiles files = FilesOf(results::kCallgrindTool);
  std::vector<absl::string_view> dumps;
  std::map<int, absl::string_view> passes;
  for (const auto& [path, bytes] : files) {
    absl::string_view suffix = path;
    if (!absl::ConsumePrefix(&suffix, results::kCallgrindFiles)) continue;
    dumps.push_back(bytes);
    const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(suffix, '.');
    if (int pass = 0; absl::SimpleAtoi(parts.second, &pass)) passes[pass] = bytes;
  }
  const auto result = ResultAmong(files);
  // Callgrind has seen only the script in front of the virtual machine.
  if (result && results::RunsOnJit(result->results.format)) return std::nullopt;
  const double iterations = result && !passes.empty() ? LastIterations(*result, benchmark_) : 0;
  if (iterations > 0) dumps = {passes.rbegin()->second};
  Profile profile;
  for (const absl::string_view dump : dumps) profile.Add(dump);
  if (profile.instructions <= 0) return std::nullopt;
  if (iterations <= 0)
    return {{profile, passes.empty() && DoesFixedWork(result) ? Per::kLaunch : Per::kUnknownWork}};
  profile.Scale(1 / iterations);
  return {{profile, Per::kOperation}};
}

bool Inspected::WereCountersRefused() const {
  return absl::StrContains(FilesOf(results::kCountersTool)[std::string(results::kErrorFile)],
                           "perf_event_paranoid");
}

std::optional<ManagedProfile> Inspected::EventPipeProfile() const {
  return ManagedProfile::Parse(
      FilesOf(results::kEventPipeTool)[std::string(results::kManagedProfileFile)], benchmark_);
}

std::optional<double> Inspected::AllocatedBytes() const {
  for (const formats::ResultFile& file : ResultsAmong(FilesOf(results::kEventPipeTool))) {
    for (const formats::Measurement& one : file.results.measurements) {
      if (one.benchmark == benchmark_ && one.metric == formats::kAllocated && one.summary)
        return one.summary->centre;
    }
  }
  return std::nullopt;
}

std::vector<Routine> Inspected::ListingOf(absl::string_view tool) const {
  std::vector<Routine> routines;
  for (const auto& [path, bytes] : FilesOf(tool)) {
    // The launch's own results lie beside the JIT's files.
    if (tool == results::kJitTool && !absl::StartsWith(path, results::kJitFiles)) continue;
    std::string copy(bytes);
    const formats::Source source(path, copy);
    if (path == results::kErrorFile || !source.status().ok()) continue;
    std::ranges::move(ParseListing(source.text()), std::back_inserter(routines));
  }
  return routines;
}

std::string Inspected::ErrorOf(absl::string_view tool) const {
  const std::vector<std::string> lines =
      absl::StrSplit(FilesOf(tool)[std::string(results::kErrorFile)], '\n', absl::SkipWhitespace());
  if (lines.empty()) return "";
  return text::Printable(lines.size() == 1 ? lines.front() : lines.front() + ": " + lines.back());
}

}  // namespace perflab::analyzer
