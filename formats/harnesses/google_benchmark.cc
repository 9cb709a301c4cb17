// Google Benchmark reads each flag from the environment too, which passes through wrapper scripts.
// A flag wins over its variable, and the last of two flags wins.
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "formats/harnesses/command_line.h"
#include "formats/harnesses/harness.h"
#include "formats/harnesses/listed_names.h"
#include "formats/harnesses/timing.h"
#include "formats/syntax/json.h"
#include "formats/syntax/source.h"

namespace perflab::formats {
namespace google_benchmark_harness {
namespace {

bool Recognises(absl::string_view command) {
  return absl::StrContains(command, "--benchmark_") || absl::StrContains(command, "BENCHMARK_OUT=");
}

Invocation WithSetting(absl::string_view command, absl::string_view flag,
                       const std::string& value) {
  const std::string variable = absl::AsciiStrToUpper(flag);
  Invocation invocation{.environment = {{variable, value}}};
  if (absl::StrContains(command, absl::StrCat("--", flag)) ||
      absl::StrContains(command, variable + "=")) {
    invocation.arguments = {absl::StrCat("--", flag, "=", value)};
  }
  return invocation;
}

Invocation List(absl::string_view command) {
  return WithSetting(command, "benchmark_list_tests", "true");
}

// Empty for a report of results, which starts with its context. The program may print more.
std::vector<std::string> ParseJsonList(const std::string& output) {
  constexpr absl::string_view kEnd = "\n}";
  const size_t start = output.find("{\n  \"benchmarks\": [");
  const size_t end = output.find(kEnd.data(), start, kEnd.size());
  if (end == std::string::npos) return {};
  std::string json = output.substr(start, end + kEnd.size() - start);
  Source source("list", json);
  const JsonTree tree(source, source.text());
  if (!tree.status().ok()) return {};
  std::vector<std::string> names;
  for (const Json benchmark : tree.root()["benchmarks"].Items()) {
    names.push_back(text::ValidUtf8(benchmark["name"].Text()));
    if (names.back().empty() || benchmark.Has("real_time")) return {};
  }
  return WithoutRepeats(std::move(names));
}

// One column, with every name in quotes.
std::vector<std::string> ParseCsvList(absl::string_view rows) {
  std::vector<std::string> names = NamesInLines(rows, [](absl::string_view line) {
    return absl::ConsumePrefix(&line, "\"") && absl::ConsumeSuffix(&line, "\"") ? line : "";
  });
  for (std::string& name : names) absl::StrReplaceAll({{"\"\"", "\""}}, &name);
  return WithoutRepeats(std::move(names));
}

// After version 1.9.5, the list is in the format of --benchmark_format.
std::vector<std::string> ParseList(absl::string_view output) {
  // The program ignored the request and ran, or is reporting an error.
  if (absl::StrContains(output, " Iterations") || absl::StrContains(output, "name,iterations,") ||
      absl::StrContains(output, "Failed to match any benchmarks")) {
    return {};
  }
  const std::string lines = "\n" + absl::StrReplaceAll(text::ValidUtf8(output), {{"\r\n", "\n"}});
  if (absl::StrContains(lines, "\"benchmarks\":")) return ParseJsonList(lines);
  if (const size_t header = lines.find("\nname\n\""); header != std::string::npos)
    return ParseCsvList(lines.substr(header));
  return NamesInLines(output, [](absl::string_view line) {
    return absl::StripAsciiWhitespace(line).empty() ? "" : line;
  });
}

Invocation Select(absl::string_view command, std::span<const std::string> listed) {
  return WithSetting(command, "benchmark_filter", ExactlyOneOf(listed));
}

// Without a unit, which versions before 1.8 refuse.
std::vector<TimingFlag> TimingFlags(absl::Duration length, bool /*cpu_time*/) {
  return {{{"BENCHMARK_MIN_TIME", "--benchmark_min_time"}, InSeconds(length), /*sets_length=*/true},
          {{"BENCHMARK_REPETITIONS", "--benchmark_repetitions"}, "1"}};
}

bool GoesByCpuTime(absl::string_view listed) {
  return !absl::StrContains(listed, "/real_time") && !absl::StrContains(listed, "/manual_time") &&
         !absl::StrContains(listed, "/process_time") && !absl::StrContains(listed, "/threads:");
}

constexpr Timing kTiming = {
    .lengths = kNativeLengths, .flags = TimingFlags, .goes_by_cpu_time = GoesByCpuTime};

}  // namespace
}  // namespace google_benchmark_harness

Harness GoogleBenchmarkHarness() {
  return {.format = "google-benchmark",
          .recognises = google_benchmark_harness::Recognises,
          .list = google_benchmark_harness::List,
          .parse_list = google_benchmark_harness::ParseList,
          .select = google_benchmark_harness::Select,
          .matches_glob = text::GlobMatches,
          .produces = IsListedName,
          .outcome_if_unreported = Outcome::kFailed,
          .timing = &google_benchmark_harness::kTiming};
}

}  // namespace perflab::formats
