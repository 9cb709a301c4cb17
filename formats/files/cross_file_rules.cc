#include "formats/files/cross_file_rules.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "formats/core/path_rules.h"
#include "formats/files/dotnet_runs.h"
#include "formats/files/redundant_results.h"
#include "formats/readers/dotnet_perf_lab.h"

namespace perflab::formats {
namespace {

// BenchmarkDotNet writes one run once for each exporter. The most detailed comes first.
constexpr auto kReportSuffixes = std::to_array<absl::string_view>(
    {"-report-full.json", "-report-full-compressed.json", "-report.json", "-report-compressed.json",
     "-report-brief.json", "-report-brief-compressed.json", "-perf-lab-report.json", "-report.csv",
     "-report-github.md", "-report-default.md", "-report-console.md"});

bool IsBenchmarkDotNet(const ParsedFile& file) {
  return absl::StartsWith(file.results.format, "benchmarkdotnet");
}

void DropRedundantReports(std::vector<ParsedFile>& files) {
  absl::flat_hash_set<std::string> paths;
  for (const ParsedFile& file : files) {
    if (IsBenchmarkDotNet(file) || file.results.format == kDotNetPerfLab)
      paths.insert(file.results.path);
  }
  std::erase_if(files, [&](const ParsedFile& file) {
    absl::string_view stem = file.results.path;
    const auto own = std::ranges::find_if(kReportSuffixes, [&](absl::string_view suffix) {
      return absl::ConsumeSuffix(&stem, suffix);
    });
    return IsBenchmarkDotNet(file) && own != kReportSuffixes.end() &&
           std::any_of(kReportSuffixes.begin(), own, [&](absl::string_view more_detailed) {
             return paths.contains(absl::StrCat(stem, more_detailed));
           });
  });
}

// `gzip --keep` leaves two files that unpack to one path.
void DropGzipDuplicates(std::vector<ParsedFile>& files) {
  absl::flat_hash_map<std::string, const Input*> first_at;
  std::erase_if(files, [&](const ParsedFile& file) {
    const auto [first, is_new] = first_at.emplace(file.results.path, file.input);
    return !is_new && first->second->file.bytes == file.input->file.bytes;
  });
}

// Criterion keeps the current run in new/, beside base/ and any saved baselines.
absl::Status DropCriterionBaselines(std::vector<ParsedFile>& files) {
  const auto new_run_path = [](const ParsedFile& file) {
    const std::string& path = file.results.path;
    const bool is_run = file.results.format == "criterion" && FileNameOf(path) == kCriterionSamples;
    return is_run ? PathBeside(path, absl::StrCat("../new/", kCriterionSamples)) : "";
  };
  const auto is_current = [&](const ParsedFile& file) {
    return new_run_path(file) == PathBeside(file.results.path, kCriterionSamples);
  };
  absl::flat_hash_set<std::string> taken;
  for (const ParsedFile& file : files) {
    if (is_current(file)) taken.insert(new_run_path(file));
  }
  std::erase_if(files, [&](const ParsedFile& file) {
    return !file.input->named_by_user && !is_current(file) && taken.contains(new_run_path(file));
  });
  for (const ParsedFile& file : files) {
    if (new_run_path(file).empty() || is_current(file) || file.input->named_by_user) continue;
    if (taken.insert(new_run_path(file)).second) continue;
    return BadInput(text::Printable(file.results.path),
                    ": this benchmark has several saved baselines and no new/; name one's folder");
  }
  return absl::OkStatus();
}

// The class of a BenchmarkDotNet table, which only its file name gives. Else empty.
absl::string_view ReportedClass(const ParsedFile& file) {
  absl::string_view name = FileNameOf(file.results.path);
  if (!IsBenchmarkDotNet(file)) return "";
  return absl::ConsumeSuffix(&name, "-report.csv") ? name : MarkdownReportStem(name);
}

void QualifySharedMethods(std::vector<ParsedFile>& files) {
  absl::flat_hash_map<std::string, absl::flat_hash_set<absl::string_view>> classes_by_method;
  for (const ParsedFile& file : files) {
    if (ReportedClass(file).empty()) continue;
    for (const Measurement& measurement : file.results.measurements) {
      classes_by_method[measurement.benchmark].insert(ReportedClass(file));
    }
  }
  for (ParsedFile& file : files) {
    if (ReportedClass(file).empty()) continue;
    for (Measurement& measurement : file.results.measurements) {
      if (classes_by_method[measurement.benchmark].size() == 1) continue;
      measurement.benchmark = absl::StrCat(ReportedClass(file), ".", measurement.benchmark);
    }
  }
}

absl::Status CheckAgreement(std::vector<ParsedFile>& files) {
  using Key = std::pair<absl::string_view, absl::string_view>;  // Benchmark and metric.
  struct Occurrence {
    const ParsedFile* file;
    const Measurement* measurement;
  };
  absl::flat_hash_map<Key, Occurrence> first_seen;
  bool warned = false;
  for (ParsedFile& file : files) {
    for (const Measurement& here : file.results.measurements) {
      if (here.outcome != Outcome::kOk) continue;
      const auto [seen, is_new] =
          first_seen.try_emplace({here.benchmark, here.metric}, Occurrence{&file, &here});
      if (is_new) continue;
      const auto [other_file, there] = seen->second;
      const auto clash = [&, other = other_file](absl::string_view what) {
        return absl::StrCat(text::Printable(file.results.path), ": ", text::Quoted(here.metric),
                            " of ", text::Quoted(here.benchmark), what, " in ",
                            text::Printable(other->results.path), "; read them separately");
      };
      if (here.unit != there->unit) {
        return BadInput(clash(absl::StrCat(" is in ", text::Quoted(here.unit), " here but in ",
                                           text::Quoted(there->unit))));
      }
      if (here.direction != there->direction) return BadInput(clash(" has another direction"));
      if (!warned && !file.results.revision.empty() && !other_file->results.revision.empty() &&
          file.results.revision != other_file->results.revision) {
        file.warnings.push_back(clash(" is pooled with that of another commit or environment"));
        warned = true;
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ApplyCrossFileRules(std::vector<ParsedFile>& files) {
  if (files.size() < 2) return absl::OkStatus();
  DropGzipDuplicates(files);
  DropRedundantReports(files);
  DropRedundantOutputs(files);
  DropRepeatedDotNetRuns(files);
  RETURN_IF_ERROR(DropCriterionBaselines(files));
  QualifySharedMethods(files);
  WarnOfStaleResults(files);
  return CheckAgreement(files);
}

}  // namespace perflab::formats
