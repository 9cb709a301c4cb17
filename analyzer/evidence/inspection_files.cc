#include "analyzer/evidence/inspection_files.h"

#include <algorithm>
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "analyzer/statistics/descriptive.h"
#include "common/text/escape.h"
#include "formats/files/read.h"
#include "formats/profiles/counting_methods.h"
#include "formats/profiles/sampling_profilers.h"
#include "formats/syntax/source.h"
#include "model/inspection_files.h"

namespace perflab::analyzer {
namespace {

using profiles::ToolFiles;

// What the benchmark reported while the tool ran it.
std::optional<formats::Results> ResultsAmong(const ToolFiles& files) {
  std::vector<formats::Input> inputs;
  for (const auto& [path, bytes] : files) {
    if (path.starts_with("output") || (path == "stdout" && inputs.empty()))
      inputs.push_back({.file = {path, std::string(bytes)}, .named_by_user = false});
  }
  const absl::StatusOr<formats::ResultSet> result_set = formats::Read(std::move(inputs));
  return result_set.ok() ? std::optional(formats::MergedResults(*result_set)) : std::nullopt;
}

bool IsFixedWork(const std::optional<formats::Results>& results) {
  return !results || results->format == "csv" || results->format == "github-action-benchmark";
}

std::optional<profiles::Profile> IfEnoughSamples(profiles::Profile profile) {
  constexpr double kFewestSamples = 20;
  if (profile.Total()[profiles::kTimeNs] <= 0 ||
      (profile.samples > 0 && profile.samples < kFewestSamples))
    return std::nullopt;
  return profile;
}

}  // namespace

ToolFiles InspectionFiles::FilesOf(absl::string_view tool) const {
  const std::string folder = model::ToolFolder(arm_, tool) + "/";
  ToolFiles own;
  for (const auto& [path, bytes] : files_) {
    if (path.starts_with(folder)) own[path.substr(folder.size())] = bytes;
  }
  return own;
}

std::optional<CountedProfile> InspectionFiles::CountedBy(absl::string_view tool) const {
  const ToolFiles files = FilesOf(tool);
  const auto results = ResultsAmong(files);
  const auto profile_of = [](absl::StatusOr<profiles::InstructionCount> counted, CountScope scope) {
    return counted.ok() && counted->profile.Total()[profiles::kInstructions] > 0
               ? std::optional(CountedProfile{counted->counter, std::move(counted->profile), scope})
               : std::nullopt;
  };
  if (IsFixedWork(results)) {
    auto launch = profile_of(profiles::CountLaunch(files), CountScope::kLaunch);
    if (!launch || !results) return launch;
    for (const formats::Measurement& one : results->measurements) {
      launch->has_other_benchmarks = launch->has_other_benchmarks || one.benchmark != benchmark_;
      if (one.benchmark == benchmark_ && one.metric == formats::kTime && !one.launches.empty())
        launch->least_operations = static_cast<double>(one.launches.front().size());
    }
    return launch;
  }
  if (auto counted =
          profile_of(profiles::CountOperation(files, results->format, *results, benchmark_),
                     CountScope::kOperation))
    return counted;
  // Of a virtual machine, Callgrind has seen only the script in front.
  if (tool != model::kCallgrindTool ||
      profiles::CountingMethodOf(results->format) == profiles::CountingMethod::kRate)
    return std::nullopt;
  return profile_of(profiles::CountLaunch(files), CountScope::kUnknownWork);
}

std::optional<profiles::Profile> InspectionFiles::SampledBy(absl::string_view tool) const {
  ToolFiles files = FilesOf(tool);
  profiles::Profile profile;
  if (tool == model::kPerfTool) profile = profiles::ReadPerfScript(files["perf.txt"]);
  if (tool == model::kJfrTool) profile = profiles::ReadFlightRecording(files["jfr.txt"]);
  if (tool == model::kPythonTool) profile = profiles::ReadDumps(profiles::DumpsIn(files));
  if (tool == model::kEventPipeTool) profile = EventPipeProfile().value_or(DotnetProfile()).stacks;
  // Each package has a file, and only the benchmark's own has much in it.
  for (const auto& [path, bytes] : files) {
    if (tool != model::kPprofTool || !path.ends_with(".traces.txt")) continue;
    profiles::Profile own = profiles::ReadGoTraces(bytes);
    if (own.samples > profile.samples) profile = std::move(own);
  }
  return IfEnoughSamples(std::move(profile));
}

std::optional<profiles::Profile> InspectionFiles::PythonStacks() const {
  return IfEnoughSamples(profiles::ReadPerfScript(FilesOf(model::kPerfTool)["python.txt"]));
}

bool InspectionFiles::DoesFixedWork(absl::string_view tool) const {
  return IsFixedWork(ResultsAmong(FilesOf(tool)));
}

bool InspectionFiles::WereCountersRefused() const {
  return std::ranges::any_of(FilesOf(model::kCountersTool), [](const auto& file) {
    return absl::StrContains(file.second, "perf_event_paranoid setting");
  });
}

std::optional<DotnetProfile> InspectionFiles::EventPipeProfile() const {
  return DotnetProfile::Parse(
      FilesOf(model::kEventPipeTool)[std::string(model::kManagedProfileFile)], benchmark_);
}

std::optional<double> InspectionFiles::AllocatedBytes(absl::string_view tool) const {
  const formats::Results results = ResultsAmong(FilesOf(tool)).value_or(formats::Results());
  for (const formats::Measurement& one : results.measurements) {
    if (one.benchmark != benchmark_ || one.metric != formats::kAllocated) continue;
    if (one.summary) return one.summary->centre;
    if (!one.launches.empty()) return statistics::Median(one.launches.front());
  }
  return std::nullopt;
}

std::vector<Routine> InspectionFiles::ListingOf(absl::string_view tool) const {
  std::vector<Routine> routines;
  for (const auto& [path, bytes] : FilesOf(tool)) {
    // The launch's own results lie beside the JIT's files.
    if (tool == model::kJitTool && !absl::StartsWith(path, model::kJitFilePrefix)) continue;
    std::string copy(bytes);
    const formats::Source source(path, copy);
    if (path == model::kErrorFile || !source.status().ok()) continue;
    std::ranges::move(ParseListing(source.text()), std::back_inserter(routines));
  }
  return routines;
}

std::string InspectionFiles::ErrorOf(absl::string_view tool) const {
  const std::vector<std::string> lines =
      absl::StrSplit(FilesOf(tool)[std::string(model::kErrorFile)], '\n', absl::SkipWhitespace());
  if (lines.empty()) return "";
  return text::Printable(lines.size() == 1 ? lines.front() : lines.front() + ": " + lines.back());
}

}  // namespace perflab::analyzer
