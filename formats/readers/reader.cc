#include "formats/readers/reader.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "formats/syntax/logs.h"
#include "common/status/status.h"

namespace perflab::formats {

bool Reader::Takes(const Document& document) const {
  const bool may_be_json = fuller.empty() && !is_console;
  return (may_be_json || document.json().missing()) && recognises(document);
}

std::span<const Reader> AllReaders() {
  static const std::array readers = {AndroidXReader(),
                                     MitataReader(),
                                     GoogleBenchmarkReader(),
                                     BenchmarkDotNetReader(),
                                     DotNetPerfLabReader(),
                                     JmhReader(),
                                     HyperfineReader(),
                                     PytestBenchmarkReader(),
                                     PyperfReader(),
                                     AsvReader(),
                                     GithubActionBenchmarkReader(),
                                     VitestReader(),
                                     TinybenchReader(),
                                     K6Reader(),
                                     BencherReader(),
                                     CriterionReader(),
                                     Catch2Reader(),
                                     PlainCsvReader(),
                                     BenchmarkDotNetCsvReader(),
                                     JmhCsvReader(),
                                     GoogleBenchmarkCsvReader(),
                                     HyperfineCsvReader(),
                                     GoReader(),
                                     JmhTextReader(),
                                     BenchmarkDotNetMarkdownReader(),
                                     GoogleBenchmarkConsoleReader(),
                                     CriterionConsoleReader(),
                                     Catch2ConsoleReader(),
                                     LibtestReader(),
                                     VitestConsoleReader(),
                                     TinybenchConsoleReader(),
                                     MitataConsoleReader(),
                                     K6ConsoleReader(),
                                     WrkReader()};
  return readers;
}

const Reader* FindReader(absl::string_view format) {
  const auto found = std::ranges::find(AllReaders(), format, &Reader::format);
  return found == AllReaders().end() ? nullptr : &*found;
}

const Reader* RecogniseReader(const Document& document) {
  for (const Reader& reader : AllReaders()) {
    if (reader.Takes(document)) return &reader;
  }
  return nullptr;
}

absl::StatusOr<std::vector<Part>> FindParts(Document& document) {
  const Reader* first = RecogniseReader(document);
  if (first != nullptr && !first->is_console) return std::vector<Part>{{first}};
  std::vector<Part> parts;
  if (document.json_status().ok()) return parts;
  absl::Status broken;
  for (const absl::string_view json : JsonParts(document.text())) {
    document.Select(json);
    const auto reader = std::ranges::find_if(
        AllReaders(), [&](const Reader& one) { return one.is_json && one.Takes(document); });
    if (reader != AllReaders().end()) parts.push_back({&*reader, json});
    if (ResemblesJsonResults(json)) broken.Update(document.json_status());
  }
  document.Select(document.text());
  if (first == nullptr || !parts.empty()) RETURN_IF_ERROR(broken);
  if (first == nullptr) return parts;
  for (const Reader& reader : AllReaders()) {
    if (reader.is_console && (&reader == first || reader.Takes(document)))
      parts.push_back({&reader});
  }
  return parts;
}

bool ResemblesJsonResults(absl::string_view text) {
  // Each format has one of these keys near its start.
  constexpr std::array kKeys = {
      "benchmarks",     "benchmark",   "context",     "machine_info",
      "results",        "commit_hash", "iters",       "HostEnvironmentInfo",
      "unit",           "jmhVersion",  "metadata",    "reason",
      "defaultCounter", "filepath",    "testResults", "root_group",
      "totalTime",      "latency"};
  return StartsLikeJson(text) && std::ranges::any_of(kKeys, [&](const char* key) {
           return absl::StrContains(text, absl::StrCat("\"", key, "\""));
         });
}

}  // namespace perflab::formats
