#include "formats/files/dotnet_runs.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "formats/core/collector.h"
#include "formats/files/dotnet_paths.h"
#include "formats/readers/dotnet_perf_lab.h"

namespace perflab::formats {
namespace dotnet_runs {
namespace {

bool IsPerfLabReport(const ParsedFile& file) { return file.results.format == kDotNetPerfLab; }

bool IsDotNet(const ParsedFile& file) {
  return IsPerfLabReport(file) || absl::StartsWith(file.results.format, "benchmarkdotnet");
}

// One benchmark's measurements in one file.
struct BenchmarkRun {
  const ParsedFile* file;
  std::span<const Measurement> measurements;
};

std::vector<BenchmarkRun> RunsOf(const ParsedFile& file) {
  std::vector<BenchmarkRun> runs;
  const std::vector<Measurement>& all = file.results.measurements;
  for (auto first = all.begin(); first != all.end();) {
    const auto end = std::find_if(first, all.end(), [&](const Measurement& next) {
      return next.benchmark != first->benchmark;
    });
    runs.push_back({&file, {first, end}});
    first = end;
  }
  return runs;
}

std::string NameWithoutVariant(const Measurement& measurement) {
  absl::string_view name = measurement.benchmark;
  if (!measurement.variant.empty()) name.remove_suffix(measurement.variant.size() + 2);
  return std::string(WithoutClashNumber(name));
}

std::vector<double> SortedValues(const Measurement& measurement) {
  std::vector<double> values;
  if (measurement.summary) values.push_back(measurement.summary->centre);
  for (const std::vector<double>& launch : measurement.launches)
    values.insert(values.end(), launch.begin(), launch.end());
  std::ranges::sort(values);
  return values;
}

// Two writers need not print the same number of digits.
bool HaveSameValues(const Measurement& one, const Measurement& other) {
  return one.metric == other.metric &&
         std::ranges::equal(SortedValues(one), SortedValues(other), [](double a, double b) {
           return std::abs(a - b) <= 1e-12 * std::abs(a);
         });
}

bool Repeats(const BenchmarkRun& lab, const BenchmarkRun& earlier) {
  if (!IsPerfLabReport(*earlier.file))
    return HaveSameValues(lab.measurements[0], earlier.measurements[0]);
  return lab.file->results.facts == earlier.file->results.facts &&
         lab.file->results.revision == earlier.file->results.revision &&
         std::ranges::equal(lab.measurements, earlier.measurements, HaveSameValues);
}

void DropRepeatedLabResults(std::vector<ParsedFile>& files) {
  absl::flat_hash_map<std::string, std::vector<BenchmarkRun>> seen;
  struct LabReport {
    ParsedFile* file;
    std::vector<Measurement> measurements;  // Those that repeat no other file's.
  };
  std::vector<LabReport> kept;
  for (ParsedFile& file : files) {
    if (IsPerfLabReport(file)) kept.push_back({&file, {}});
  }
  if (kept.empty()) return;
  for (const ParsedFile& file : files) {
    if (file.results.format != "benchmarkdotnet") continue;
    for (const BenchmarkRun& run : RunsOf(file))
      seen[NameWithoutVariant(run.measurements[0])].push_back(run);
  }
  std::ranges::stable_partition(kept, [](const LabReport& report) {
    return !absl::EndsWith(report.file->results.path, "combined-perf-lab-report.json");
  });
  for (auto& [file, measurements] : kept) {
    for (const BenchmarkRun& run : RunsOf(*file)) {
      std::vector<BenchmarkRun>& earlier = seen[NameWithoutVariant(run.measurements[0])];
      if (std::ranges::any_of(earlier, [&](const BenchmarkRun& one) { return Repeats(run, one); }))
        continue;
      earlier.push_back(run);
      measurements.insert(measurements.end(), run.measurements.begin(), run.measurements.end());
    }
  }
  for (auto& [file, measurements] : kept) file->results.measurements = std::move(measurements);
  std::erase_if(files, [](const ParsedFile& file) { return file.results.measurements.empty(); });
}

void DropUnpackedMonthlyRuns(std::vector<ParsedFile>& files) {
  absl::flat_hash_map<std::string, const Input*> first_at;
  std::erase_if(files, [&](const ParsedFile& file) {
    const std::string monthly_run =
        IsDotNet(file) ? DotNetOriginOf(file.results.path).monthly_run : "";
    if (monthly_run.empty()) return false;
    const auto [first, is_new] = first_at.emplace(monthly_run, file.input);
    return !is_new && first->second->file.bytes == file.input->file.bytes;
  });
}

// What a file says of where it ran, each part empty if unknown.
std::vector<std::string> PlatformOf(const ParsedFile& file, const DotNetOrigin& origin) {
  const bool uploaded =
      !origin.monthly_run.empty() || (!origin.owner.empty() && !origin.upload.empty());
  if (!uploaded) return {origin.version};
  const Facts& facts = file.results.facts;
  // The lab spells a system in its own way.
  return {origin.version, origin.device, facts.arch, facts.processor,
          IsPerfLabReport(file) ? "" : facts.os_version};
}

}  // namespace
}  // namespace dotnet_runs

void DropRepeatedDotNetRuns(std::vector<ParsedFile>& files) {
  dotnet_runs::DropUnpackedMonthlyRuns(files);
  dotnet_runs::DropRepeatedLabResults(files);
}

absl::Status CheckOneDotNetPlatform(const std::vector<ParsedFile>& files) {
  // For each benchmark and part of a platform, the first file that states it.
  using Stated = std::pair<std::string, const ParsedFile*>;
  absl::flat_hash_map<std::pair<absl::string_view, size_t>, Stated> first_stated;
  for (const ParsedFile& file : files) {
    if (!dotnet_runs::IsDotNet(file)) continue;
    const std::vector<std::string> platform =
        dotnet_runs::PlatformOf(file, DotNetOriginOf(file.results.path));
    for (const dotnet_runs::BenchmarkRun& run : dotnet_runs::RunsOf(file)) {
      const std::string& benchmark = run.measurements[0].benchmark;
      for (size_t part = 0; part < platform.size(); ++part) {
        if (platform[part].empty()) continue;
        const auto& [there, other] =
            first_stated.try_emplace({benchmark, part}, platform[part], &file).first->second;
        if (there == platform[part]) continue;
        return BadInput(text::Printable(file.results.path), ": ", text::Quoted(benchmark),
                        " ran on ", text::Quoted(platform[part]), " here but on ",
                        text::Quoted(there), " in ", text::Printable(other->results.path),
                        "; name one run's folder or archive, which may be inside an archive, or "
                        "compare them all with `perflab matrix --input`");
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace perflab::formats
