// Google Benchmark reads each flag from the environment too, which passes through wrapper scripts.
// A flag wins over its variable, and the last of two flags wins.
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/formats/harnesses/adapters.h"
#include "common/formats/harnesses/command_line.h"
#include "common/text/glob.h"

namespace perflab::formats {
namespace google_benchmark_harness {
namespace {

bool Recognises(absl::string_view command) {
  return absl::StrContains(command, "--benchmark_") || absl::StrContains(command, "BENCHMARK_OUT=");
}

Invocation Setting(absl::string_view command, absl::string_view flag, const std::string& value) {
  const std::string variable = absl::AsciiStrToUpper(flag);
  Invocation invocation{.environment = {{variable, value}}};
  if (absl::StrContains(command, absl::StrCat("--", flag)) ||
      absl::StrContains(command, variable + "=")) {
    invocation.arguments = {absl::StrCat("--", flag, "=", value)};
  }
  return invocation;
}

Invocation List(absl::string_view command) {
  return Setting(command, "benchmark_list_tests", "true");
}

std::vector<std::string> ParseList(absl::string_view output) {
  // The program ignored the request and ran, or is reporting an error.
  if (absl::StrContains(output, "\"benchmarks\":") || absl::StrContains(output, " Iterations") ||
      absl::StrContains(output, "Failed to match any benchmarks")) {
    return {};
  }
  return NamesInLines(output, [](absl::string_view line) {
    return absl::StripAsciiWhitespace(line).empty() ? "" : line;
  });
}

Invocation Select(absl::string_view command, std::span<const std::string> listed) {
  return Setting(command, "benchmark_filter", ExactlyOneOf(listed));
}

}  // namespace
}  // namespace google_benchmark_harness

Adapter GoogleBenchmarkAdapter() {
  return {{"google-benchmark", google_benchmark_harness::Recognises, google_benchmark_harness::List,
           google_benchmark_harness::ParseList, google_benchmark_harness::Select, text::GlobMatches,
           IsListedName}};
}

}  // namespace perflab::formats
