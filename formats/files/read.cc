#include "formats/files/read.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "formats/files/dotnet_runs.h"
#include "formats/core/path_rules.h"
#include "formats/files/redundant_results.h"
#include "formats/readers/pattern.h"
#include "formats/files/read_options.h"
#include "formats/readers/reader.h"
#include "formats/readers/dotnet_perf_lab.h"
#include "formats/files/cross_file_rules.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"
#include "formats/core/text_limits.h"
#include "formats/files/unreadable_file.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"

namespace perflab::formats {
namespace {

// Until September 2020 the .NET lab's exporter left an empty file when it was run outside the lab.
bool IsBlankLabReport(Document& document) {
  return absl::EndsWith(document.file().path, kDotNetPerfLabEnding) && document.source().ok() &&
         absl::StripAsciiWhitespace(document.text()).empty();
}

// It keeps one for every run there has been, beside the reports of the last.
bool IsBenchmarkDotNetLog(const Document& document) {
  static const RE2 dated(R"(.*-\d{8}-\d{6}\.log)");
  return Match(document.file().path, dated) &&
         absl::StrContains(document.text(), "BenchmarkRunner");
}

void NoteAnyCrash(Document& document, Collector& collector) {
  const absl::string_view crash = FindCrash(document.source().text());
  if (crash.empty() || collector.cut_off()) return;
  document.source().Warn(document.source().LocationOf(crash), "the log says ", text::Quoted(crash),
                         ", so benchmarks may be missing");
  collector.set_cut_off();
}

std::string ListOfPaths(const std::vector<std::string>& paths) {
  const size_t shown = std::min<size_t>(paths.size(), 3);
  return absl::StrCat(
      text::Printable(absl::StrJoin(std::span(paths).first(shown), ", ")),
      shown < paths.size() ? absl::StrCat(" and ", paths.size() - shown, " more") : "");
}

// Reads the files of one call to Read, one after another.
class Batch {
 public:
  Batch(std::vector<Input>& inputs, const Reader* stated, std::optional<Pattern> pattern)
      : companions_(inputs), stated_(stated), pattern_(std::move(pattern)) {}

  absl::Status Add(Input& input) {
    if (input.role == Input::Role::kCompanion) return absl::OkStatus();
    if (input.role == Input::Role::kNotLoaded) return PassOver(input);
    if (pattern_) return AddByPattern(input);
    Document document(input.file);
    if (!input.named_by_user && (IsBlankLabReport(document) || IsBenchmarkDotNetLog(document)))
      return absl::OkStatus();
    absl::StatusOr<std::vector<Part>> parts = FindParts(document);
    if (!parts.ok() && !input.named_by_user && IsUsuallyChatter(input.file.path) &&
        !IsDamagedResult(document))
      return absl::OkStatus();
    if (!parts.ok()) return document.source().ok() ? parts.status() : document.source().status();
    const Reader* found = parts->empty() ? nullptr : parts->front().reader;
    if (stated_ != nullptr) {
      std::erase_if(*parts, [&](const Part& part) { return part.reader != stated_; });
      if (parts->empty() && found != nullptr && !stated_->Takes(document)) {
        if (!input.named_by_user) return PassOver(input);
        return BadInput(text::Printable(input.file.path), ": the format is given as ",
                        stated_->format, ", but the file is ", found->format);
      }
    }
    const bool is_companion = IsCompanionName(input.file.path) && document.json_status().ok();
    if (found == nullptr && (!input.named_by_user || is_companion)) {
      return IsDamagedResult(document) ? Unreadable(document) : PassOver(input);
    }
    if (stated_ != nullptr && parts->empty() && !document.text().empty())
      parts->push_back({stated_});
    if (parts->empty()) return Unreadable(document);
    absl::Status parsed =
        document.source().ok() ? Parse(*parts, document, input) : Unreadable(document);
    const Reader& first = *parts->front().reader;
    if (parsed.ok() || input.named_by_user || !first.is_console || first.fuller.empty()) return parsed;
    unread_copies_.emplace_back(first.fuller, parsed);
    return absl::OkStatus();
  }

  absl::StatusOr<ResultSet> Finish(const ReadOptions& rules) {
    // A fault in a harness's log does not matter beside its fullest output.
    for (const auto& [fuller, fault] : unread_copies_) {
      const absl::string_view wanted = fuller;
      if (std::ranges::none_of(
              files_, [&](const ParsedFile& file) { return file.results.format == wanted; }))
        return fault;
    }
    RETURN_IF_ERROR(Reconcile(files_));
    if (!rules.allow_mixed_platforms) RETURN_IF_ERROR(CheckOneDotNetPlatform(files_));
    ResultSet reading;
    for (const auto& [fuller, fault] : unread_copies_)
      reading.warnings.push_back(
          absl::StrCat(fault.message(), " (passed over, beside the ", fuller, " results)"));
    if (!without_tests_.empty()) {
      reading.warnings.push_back(absl::StrCat(
          ListOfPaths(without_tests_), ": no test; the .NET lab leaves out those that failed"));
    }
    for (ParsedFile& file : files_) {
      std::ranges::move(file.warnings, std::back_inserter(reading.warnings));
      file.companions.insert(file.companions.begin(), std::move(file.input->file));
      reading.files.push_back({std::move(file.results), std::move(file.companions)});
    }
    if (!passed_over_.empty()) {
      reading.warnings.push_back(
          absl::StrCat(ListOfPaths(passed_over_), ": passed over, as not of ",
                       stated_ == nullptr && !pattern_ ? "a known" : "the given", " format"));
    }
    return reading;
  }

  // Even if they were then dropped as a second copy.
  bool FoundResultsAt(absl::string_view prefix) const {
    return std::ranges::any_of(
        with_results_, [&](absl::string_view path) { return absl::StartsWith(path, prefix); });
  }

 private:
  absl::Status PassOver(const Input& input) {
    if (!IsUsuallyChatter(input.file.path)) passed_over_.push_back(input.file.path);
    return absl::OkStatus();
  }

  // A pattern may be meant for a log as it is, with its time stamps.
  absl::Status AddByPattern(Input& input) {
    for (const Document::Marks marks : {Document::Marks::kRemoved, Document::Marks::kKept}) {
      Document document(input.file, marks);
      if (!document.source().ok()) return input.named_by_user ? Unreadable(document) : PassOver(input);
      Collector collector(document.source(), usage_);
      if (pattern_->Read(document.source(), collector))
        return Keep(kPatternFormat, collector, document, input);
    }
    if (!input.named_by_user) return PassOver(input);
    return BadInput(text::Printable(input.file.path), ": no line matches the pattern");
  }

  absl::Status Parse(std::span<const Part> parts, Document& document, Input& input) {
    Collector collector(document.source(), usage_);
    bool selected = false;
    absl::flat_hash_set<absl::string_view> harnesses;
    std::vector<const Reader*> poorer;
    for (const auto& [reader, json] : parts) {
      if (!harnesses.insert(reader->harness()).second && json.empty()) {
        poorer.push_back(reader);
        continue;
      }
      if (std::exchange(selected, !json.empty()) || selected)
        document.Select(selected ? json : document.text());
      if (reader->is_json) RETURN_IF_ERROR(document.json_status());
      reader->read(document, companions_, collector);
      collector.StartRun();
    }
    if (parts.front().reader->is_console || !parts.front().json.empty())
      NoteAnyCrash(document, collector);
    RETURN_IF_ERROR(Keep(parts.front().reader->format, collector, document, input));
    for (const Reader* reader : poorer) AddPoorer(*reader, input);
    return absl::OkStatus();
  }

  void AddPoorer(const Reader& reader, Input& input) {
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

  absl::Status Keep(absl::string_view format, Collector& collector, Document& document,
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
  const Reader* stated_;
  std::optional<Pattern> pattern_;
  Usage usage_;
  std::vector<ParsedFile> files_;
  std::vector<std::string> with_results_;
  std::vector<std::string> passed_over_;
  std::vector<std::string> without_tests_;
  std::vector<std::pair<absl::string_view, absl::Status>> unread_copies_;  // By the fuller format.
};

}  // namespace

absl::StatusOr<ResultSet> Read(std::vector<Input> inputs, absl::string_view format) {
  return Read(std::move(inputs), format, {});
}

absl::StatusOr<ResultSet> Read(std::vector<Input> inputs, absl::string_view format,
                             const ReadOptions& rules) {
  RETURN_IF_ERROR(CheckPattern(format, rules.pattern));
  std::optional<Pattern> pattern;
  if (!rules.pattern.empty()) pattern = *Pattern::Compile(rules.pattern);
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
  Batch batch(inputs, stated, pattern);
  for (Input& input : inputs) RETURN_IF_ERROR(batch.Add(input));
  ASSIGN_OR_RETURN(ResultSet reading, batch.Finish(rules));

  std::erase_if(named_archives, [&](absl::string_view archive) {
    return batch.FoundResultsAt(absl::StripSuffix(archive, ".gz"));
  });
  if ((!reading.files.empty() || rules.may_be_empty) && named_archives.empty()) return reading;
  const std::string paths = ListOfPaths(named_archives.empty() ? given : named_archives);
  if (pattern) return BadInput(paths, ": no line matches the pattern");
  return stated == nullptr ? NoKnownFormat(paths)
                           : BadInput(paths, ": no benchmark results of the format ", format);
}

std::vector<std::string> FormatNames() {
  std::vector<std::string> names;
  for (const Reader& reader : AllReaders()) names.emplace_back(reader.format);
  std::ranges::sort(names);
  return names;
}

Results MergedResults(const ResultSet& reading) {
  Results all{.format = reading.files.front().results.format};
  for (const ResultFile& file : reading.files)
    std::ranges::copy(file.results.measurements, std::back_inserter(all.measurements));
  return all;
}

}  // namespace perflab::formats
