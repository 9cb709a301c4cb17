// Catch2 3 lists and selects test cases, not the benchmarks in them. A test must match every filter
// on the command line, unless a comma starts an alternative.
#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/text/escape.h"
#include "formats/harnesses/command_line.h"
#include "formats/harnesses/harness.h"
#include "formats/harnesses/listed_names.h"
#include "formats/harnesses/timing.h"
#include "formats/readers/catch2.h"
#include "formats/syntax/source.h"
#include "formats/syntax/xml.h"

namespace perflab::formats {
namespace catch2_harness {
namespace {

bool Recognises(absl::string_view command) {
  return absl::StartsWithIgnoreCase(FlagValue(command, {"-r", "--reporter"}).value_or(""), "xml");
}

bool CanNarrow(absl::string_view command) { return !absl::StrContains(command, ','); }

// The user's reporter writes the list to its file, if it has one, so a second one prints it.
Invocation List(absl::string_view /*command*/) {
  return {{"--list-tests", "--reporter", "xml::out=%stdout"}};
}

std::vector<std::string> ParseList(absl::string_view output) {
  constexpr absl::string_view kEnd = "</MatchingTests>";
  const size_t start = output.find("<MatchingTests>");
  const size_t end = output.find(kEnd, start);
  if (end == absl::string_view::npos) return {};
  std::string xml = text::ValidUtf8(output.substr(start, end + kEnd.size() - start));
  Source source("list", xml);
  std::vector<std::string> names;
  for (const XmlElement& element : ParseXml(source, 0)) {
    if (element.name == "Name" && !element.text.empty()) names.push_back(element.text);
    // Only tags can tell that a test case has benchmarks, and one without would give no results.
    if (element.name == "Tags" && !HasCatch2BenchmarkTag(element.text)) return {};
  }
  return WithoutRepeats(std::move(names));
}

// The user's filters join only the first alternative, which is harmless, as each name passed them.
Invocation Select(absl::string_view /*command*/, std::span<const std::string> listed) {
  std::string filter;
  for (const std::string& name : listed) {
    absl::StrAppend(&filter, filter.empty() ? "" : ",", kCatch2PartialRun, "\"");
    for (const char character : name) {
      if (absl::StrContains("\\,[]\"~", character)) filter += '\\';
      filter += character;
    }
    filter += '"';
  }
  // Or Catch2 would exit with an error if all of these skip.
  return {{filter, "--allow-running-no-tests"}};
}

// A benchmark's own name is not listed, so a pattern that starts with * may match in any test case.
bool MatchesGlob(absl::string_view glob, absl::string_view listed) {
  return absl::StartsWith(glob, "*") || GlobMayMatch(glob, listed, "/");
}

bool Produces(absl::string_view listed, absl::string_view benchmark) {
  return IsNameOrVariant(listed, benchmark, "/");
}

// As for a test case that is tagged as a benchmark, but has none.
bool MeasuredNothing(absl::string_view output, absl::string_view /*log*/) {
  return absl::StrContains(output, "<TestCase ") && absl::StrContains(output, "</Catch2TestRun>") &&
         !absl::StrContains(output, "<BenchmarkResults");
}

// Catch2 has no flag for a length. A sample lasts one iteration, and 25 microseconds at least.
std::vector<TimingFlag> TimingFlags(absl::Duration length, bool /*cpu_time*/) {
  const int64_t samples = std::clamp<int64_t>(absl::ToInt64Milliseconds(length), 10, 100);
  return {{{"--benchmark-samples"}, absl::StrCat(samples), /*sets_length=*/true},
          {{"--benchmark-warmup-time"}, InMilliseconds(length / 4)},
          {{"--benchmark-resamples"}, "10"}};
}

// No flag shortens the time that it spends calibrating its clock.
constexpr Timing kTiming = {
    .lengths = kNativeLengths, .flags = TimingFlags, .start = absl::Seconds(2)};

}  // namespace
}  // namespace catch2_harness

Harness Catch2Harness() {
  return {.format = "catch2",
          .recognises = catch2_harness::Recognises,
          .can_narrow = catch2_harness::CanNarrow,
          .list = catch2_harness::List,
          .parse_list = catch2_harness::ParseList,
          .select = catch2_harness::Select,
          .matches_glob = catch2_harness::MatchesGlob,
          .produces = catch2_harness::Produces,
          .lists_to_output = true,
          .measured_nothing = catch2_harness::MeasuredNothing,
          .timing = &catch2_harness::kTiming};
}

}  // namespace perflab::formats
