#include "common/formats/reader.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace perflab::formats {

std::span<const Reader> AllReaders() {
  static const std::array readers = {GoogleBenchmarkReader(),
                                     BenchmarkDotNetReader(),
                                     DotNetPerfLabReader(),
                                     JmhReader(),
                                     HyperfineReader(),
                                     PytestBenchmarkReader(),
                                     PyperfReader(),
                                     AsvReader(),
                                     GithubActionBenchmarkReader(),
                                     CriterionReader(),
                                     Catch2Reader(),
                                     PlainCsvReader(),
                                     BenchmarkDotNetCsvReader(),
                                     GoReader()};
  return readers;
}

const Reader* FindReader(absl::string_view format) {
  const auto found = std::ranges::find(AllReaders(), format, &Reader::format);
  return found == AllReaders().end() ? nullptr : &*found;
}

const Reader* RecogniseReader(const Document& document) {
  for (const Reader& reader : AllReaders()) {
    if (reader.recognises(document)) return &reader;
  }
  return nullptr;
}

bool ResemblesJsonResults(absl::string_view text) {
  // Each format has one of these keys near its start.
  constexpr std::array kKeys = {"benchmarks",    "benchmark",   "context",  "machine_info",
                                "results",       "commit_hash", "iters",    "HostEnvironmentInfo",
                                "unit",          "jmhVersion",  "metadata", "reason",
                                "defaultCounter"};
  return StartsLikeJson(text) && std::ranges::any_of(kKeys, [&](const char* key) {
           return absl::StrContains(text, absl::StrCat("\"", key, "\""));
         });
}

}  // namespace perflab::formats
