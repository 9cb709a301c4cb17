#include "formats/files/read.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"
#include "formats/core/path_rules.h"
#include "formats/core/text_limits.h"
#include "formats/files/cross_file_rules.h"
#include "formats/files/dotnet_runs.h"
#include "formats/files/expand_archives.h"
#include "formats/files/redundant_results.h"
#include "formats/files/result_parts.h"
#include "formats/files/unreadable_file.h"
#include "formats/readers/dotnet_perf_lab.h"
#include "formats/readers/pattern.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace {

// Until September 2020 the .NET lab's exporter left an empty file when it was run outside the lab.
bool IsBlankLabReport(Document& document) {
  return absl::EndsWith(document.file().path, kDotNetPerfLabEnding) && document.source().ok() &&
         absl::StripAsciiWhitespace(document.text()).empty();
}

// BenchmarkDotNet keeps the log of every run, beside the reports of only the last.
bool IsBenchmarkDotNetLog(const Document& document) {
  static const RE2 dated(R"(.*-\d{8}-\d{6}\.log)");
  return Match(document.file().path, dated) &&
         absl::StrContains(document.text(), "BenchmarkRunner");
}

void WarnOfCrash(Document& document, Collector& collector) {
  const absl::string_view crash = FindCrash(document.source().text());
  if (crash.empty() || collector.cut_off()) return;
  document.source().Warn(document.source().LocationOf(crash), "the log says ", text::Quoted(crash),
                         ", so benchmarks may be missing");
  collector.set_cut_off();
}

std::string ListOfPaths(const std::vector<std::string>& paths) {
  constexpr size_t kMostShown = 3;
  const size_t shown = std::min(paths.size(), kMostShown);
  return absl::StrCat(
      text::Printable(absl::StrJoin(std::span(paths).first(shown), ", ")),
      shown < paths.size() ? absl::StrCat(" and ", paths.size() - shown, " more") : "");
}

// Reads the files of one call to Read, one after another.
class InputReader {
 public:
  InputReader(std::vector<Input>& inputs, const Reader* stated, std::optional<Pattern> pattern)
      : companions_(inputs), stated_reader_(stated), pattern_(std::move(pattern)) {}

  absl::Status Add(Input& input) {
    if (input.role == Input::Role::kCompanion) return absl::OkStatus();
    if (input.role == Input::Role::kNotLoaded) return PassOver(input);
    if (pattern_) return AddByPattern(input);
    Document document(input.file);
    if (!input.named_by_user && (IsBlankLabReport(document) || IsBenchmarkDotNetLog(document)))
      return absl::OkStatus();
    absl::StatusOr<std::vector<ResultPart>> parts = FindResultParts(document);
    if (!parts.ok() && !input.named_by_user && MayPassOverSilently(input.file.path) &&
        !IsDamagedResult(document))
      return absl::OkStatus();
    if (!parts.ok()) return document.source().ok() ? parts.status() : document.source().status();
    const Reader* found = parts->empty() ? nullptr : parts->front().reader;
    if (stated_reader_ != nullptr) {
      std::erase_if(*parts, [&](const ResultPart& part) { return part.reader != stated_reader_; });
      if (parts->empty() && found != nullptr && !stated_reader_->Accepts(document)) {
        if (!input.named_by_user) return PassOver(input);
        return BadInput(text::Printable(input.file.path), ": the format is given as ",
                        stated_reader_->format, ", but the file is ", found->format);
      }
    }
    const bool is_companion = IsCompanionName(input.file.path) && document.json_status().ok();
    if (found == nullptr && (!input.named_by_user || is_companion)) {
      return IsDamagedResult(document) ? UnreadableFileError(document) : PassOver(input);
    }
    if (stated_reader_ != nullptr && parts->empty() && !document.text().empty())
      parts->push_back({stated_reader_});
    if (parts->empty()) return UnreadableFileError(document);
    absl::Status parsed =
        document.source().ok() ? Parse(*parts, document, input) : UnreadableFileError(document);
    const Reader& first = *parts->front().reader;
    const bool may_be_redundant =
        !input.named_by_user && first.is_console && !first.main_format.empty();
    if (parsed.ok() || !may_be_redundant) return parsed;
    unreadable_logs_.push_back({first.main_format, parsed});
    return absl::OkStatus();
  }

  absl::StatusOr<ResultSet> Finish(const ReadOptions& options) {
    // A fault in a harness's log does not matter beside results in its main format.
    for (const UnreadableLog& log : unreadable_logs_) {
      const auto has_main_format = [&](const ParsedFile& file) {
        return file.results.format == log.main_format;
      };
      if (std::ranges::none_of(files_, has_main_format)) return log.fault;
    }
    RETURN_IF_ERROR(ApplyCrossFileRules(files_));
    if (!options.allow_mixed_platforms) RETURN_IF_ERROR(CheckOneDotNetPlatform(files_));
    ResultSet result_set;
    for (const auto& [main_format, fault] : unreadable_logs_)
      result_set.warnings.push_back(
          absl::StrCat(fault.message(), " (passed over, beside the ", main_format, " results)"));
    if (!without_tests_.empty()) {
      result_set.warnings.push_back(absl::StrCat(
          ListOfPaths(without_tests_), ": no test; the .NET lab leaves out those that failed"));
    }
    for (ParsedFile& file : files_) {
      std::ranges::move(file.warnings, std::back_inserter(result_set.warnings));
      file.companions.insert(file.companions.begin(), std::move(file.input->file));
      result_set.files.push_back({std::move(file.results), std::move(file.companions)});
    }
    if (!passed_over_.empty()) {
      result_set.warnings.push_back(absl::StrCat(
          ListOfPaths(passed_over_), ": passed over, as not of ",
          stated_reader_ == nullptr && !pattern_ ? "a known" : "the given", " format"));
    }
    return result_set;
  }

  // True even if those results were then dropped as a second copy.
  bool FoundResultsAt(absl::string_view prefix) const {
    return std::ranges::any_of(
        with_results_, [&](absl::string_view path) { return absl::StartsWith(path, prefix); });
  }

 private:
  struct UnreadableLog {
    absl::string_view main_format;
    absl::Status fault;
  };

  absl::Status PassOver(const Input& input) {
    if (!MayPassOverSilently(input.file.path)) passed_over_.push_back(input.file.path);
    return absl::OkStatus();
  }

  // A pattern may be meant for a log as it is, with its time stamps.
  absl::Status AddByPattern(Input& input) {
    for (const Document::LogDecoration decoration :
         {Document::LogDecoration::kRemoved, Document::LogDecoration::kKept}) {
      Document document(input.file, decoration);
      if (!document.source().ok())
        return input.named_by_user ? UnreadableFileError(document) : PassOver(input);
      Collector collector(document.source(), usage_);
      if (pattern_->Read(document.source(), collector))
        return KeepResults(kPatternFormat, collector, document, input);
    }
    if (!input.named_by_user) return PassOver(input);
    return BadInput(text::Printable(input.file.path), ": no line matches the pattern");
  }

  absl::Status Parse(std::span<const ResultPart> parts, Document& document, Input& input) {
    Collector collector(document.source(), usage_);
    bool part_selected = false;
    absl::flat_hash_set<absl::string_view> harnesses;
    std::vector<const Reader*> repeated_consoles;
    for (const auto& [reader, json] : parts) {
      const bool harness_is_new = harnesses.insert(reader->harness()).second;
      if (!harness_is_new && json.empty()) {
        repeated_consoles.push_back(reader);
        continue;
      }
      if (!json.empty()) {
        document.Select(json);
      } else if (part_selected) {
        document.Select(document.text());
      }
      part_selected = !json.empty();
      if (reader->is_json) RETURN_IF_ERROR(document.json_status());
      reader->read(document, companions_, collector);
      collector.StartRun();
    }
    if (parts.front().reader->is_console || !parts.front().json.empty())
      WarnOfCrash(document, collector);
    RETURN_IF_ERROR(KeepResults(parts.front().reader->format, collector, document, input));
    for (const Reader* reader : repeated_consoles) MergeConsole(*reader, input);
    return absl::OkStatus();
  }

  // For a console whose harness has been read from this log already.
  void MergeConsole(const Reader& reader, Input& input) {
    Document document(input.file);
    Collector collector(document.source(), usage_);
    reader.read(document, companions_, collector);
    if (document.source().ok()) {
      AddWhatOnlyTheConsoleHas(reader.harness(), collector.TakeMeasurements(), files_.back());
    } else {
      files_.back().warnings.push_back(absl::StrCat(document.source().status().message(),
                                                    " (passed over, beside the ", reader.harness(),
                                                    " results)"));
    }
  }

  absl::Status KeepResults(absl::string_view format, Collector& collector, Document& document,
                           Input& input) {
    const std::string path = text::Printable(input.file.path);
    ParsedFile file{.input = &input};
    for (Document* companion : companions_.TakeUsed()) {
      RETURN_IF_ERROR(companion->source().status());
      usage_.copied_bytes += companion->file().bytes.size();
      file.companions.push_back(companion->file());
    }
    RETURN_IF_ERROR(document.source().status());
    file.results = {text::ValidUtf8(input.file.path),
                    std::string(format),
                    collector.facts(),
                    collector.TakeMeasurements(),
                    collector.cut_off(),
                    text::ValidUtf8(collector.revision())};
    Facts& facts = file.results.facts;
    for (std::string* fact : {&facts.host, &facts.os, &facts.os_version, &facts.arch,
                              &facts.processor, &facts.runtime, &facts.harness})
      *fact = TruncatedText(*fact);
    if (file.results.measurements.empty()) {
      if (!input.named_by_user && format == kDotNetPerfLab) {
        without_tests_.push_back(input.file.path);
        return absl::OkStatus();
      }
      return BadInput(path, ": no benchmark in this ", format,
                      " file; check that the benchmarks ran and that a filter left some");
    }
    file.warnings = document.source().warnings();
    with_results_.push_back(input.file.path);
    files_.push_back(std::move(file));
    return absl::OkStatus();
  }

  Companions companions_;
  const Reader* stated_reader_;
  std::optional<Pattern> pattern_;
  ReadUsage usage_;
  std::vector<ParsedFile> files_;
  std::vector<std::string> with_results_;
  std::vector<std::string> passed_over_;
  std::vector<std::string> without_tests_;
  std::vector<UnreadableLog> unreadable_logs_;
};

}  // namespace

absl::StatusOr<ResultSet> Read(std::vector<Input> inputs, absl::string_view format,
                               const ReadOptions& options) {
  RETURN_IF_ERROR(CheckPattern(format, options.pattern));
  std::optional<Pattern> pattern;
  if (!options.pattern.empty()) pattern = *Pattern::Compile(options.pattern);
  const Reader* stated = FindReader(format);
  if (stated == nullptr && !format.empty() && !pattern) {
    return BadInput("unknown format ", text::Quoted(format), "; ",
                    text::Suggest(format, FormatNames()));
  }
  if (inputs.empty()) return BadInput("no result files were given");
  std::vector<std::string> given;
  std::vector<std::string> named_archives;
  for (const Input& input : inputs) {
    const std::string& path = input.file.path;
    if (input.role != Input::Role::kCompanion) given.push_back(path);
    if (!input.named_by_user || !archive::IsArchive(input.file.bytes)) continue;
    if (absl::EndsWithIgnoreCase(path, ".xlsx") || absl::EndsWithIgnoreCase(path, ".ods")) {
      return BadInput(text::Printable(path), ": the file is a workbook; save the sheet as CSV");
    }
    named_archives.push_back(path);
  }

  ASSIGN_OR_RETURN(inputs, ExpandArchives(std::move(inputs)));
  InputReader input_reader(inputs, stated, pattern);
  for (Input& input : inputs) RETURN_IF_ERROR(input_reader.Add(input));
  ASSIGN_OR_RETURN(ResultSet result_set, input_reader.Finish(options));

  std::erase_if(named_archives, [&](absl::string_view archive) {
    return input_reader.FoundResultsAt(absl::StripSuffix(archive, ".gz"));
  });
  if ((!result_set.files.empty() || options.may_be_empty) && named_archives.empty())
    return result_set;
  const std::string paths = ListOfPaths(named_archives.empty() ? given : named_archives);
  if (pattern) return BadInput(paths, ": no line matches the pattern");
  return stated == nullptr ? NoKnownFormatError(paths)
                           : BadInput(paths, ": no benchmark results of the format ", format);
}

std::vector<std::string> FormatNames() {
  std::vector<std::string> names;
  for (const Reader& reader : AllReaders()) names.emplace_back(reader.format);
  std::ranges::sort(names);
  return names;
}

Results MergedResults(const ResultSet& result_set) {
  Results all{.format = result_set.files.front().results.format};
  for (const ResultFile& file : result_set.files)
    std::ranges::copy(file.results.measurements, std::back_inserter(all.measurements));
  return all;
}

}  // namespace perflab::formats
