// A test's id as an argument would add to the user's paths, so tests are chosen with -k. That
// matches parts of names, and so may run a few more than asked. The last -k or -m wins.
#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/text/glob.h"
#include "formats/harnesses/command_line.h"
#include "formats/harnesses/harness.h"
#include "formats/harnesses/listed_names.h"
#include "formats/harnesses/timing.h"
#include "formats/syntax/source.h"

namespace perflab::formats {
namespace pytest_benchmark_harness {
namespace {

// The user's expression for -k or -m. The -m of `python -m pytest` is another flag.
std::string UsersExpression(absl::string_view command, absl::string_view flag) {
  const size_t module = command.find("-m pytest");
  if (module != absl::string_view::npos) command.remove_prefix(module + 2);
  return FlagValue(command, {flag}).value_or("");
}

std::string CombinedWithUsers(absl::string_view command, absl::string_view flag,
                              absl::string_view own) {
  const std::string users = UsersExpression(command, flag);
  return users.empty() ? std::string(own) : absl::StrCat("(", users, ") and (", own, ")");
}

// The pieces of a test's id that -k can spell, all of which must match.
std::string KeywordsOf(absl::string_view id) {
  const absl::string_view path = id.substr(0, id.find("::"));
  std::string spelt(id.substr(path.rfind('/') + 1));
  for (char& character : spelt) {
    if (!absl::ascii_isalnum(static_cast<unsigned char>(character)) &&
        !absl::StrContains("_.-[]", character)) {
      character = ' ';
    }
  }
  std::vector<absl::string_view> words = absl::StrSplit(spelt, ' ', absl::SkipEmpty());
  std::erase_if(
      words, [](absl::string_view word) { return word == "and" || word == "or" || word == "not"; });
  return absl::StrCat("(", absl::StrJoin(words, " and "), ")");
}

bool Recognises(absl::string_view command) {
  return absl::StrContains(command, "--benchmark-json");
}

bool CanNarrow(absl::string_view command) {
  return !IsExpandedByShell(UsersExpression(command, "-k")) &&
         !IsExpandedByShell(UsersExpression(command, "-m"));
}

// --benchmark-only marks other tests as skipped, which -m can then leave out.
Invocation List(absl::string_view command) {
  return {{"--collect-only", "--verbosity=-1", "--benchmark-only", "-m",
           CombinedWithUsers(command, "-m", "not skip")}};
}

std::vector<std::string> ParseList(absl::string_view output) {
  // Warnings, which name tests too, come after the first empty line.
  bool started = false;
  bool ended = false;
  return NamesInLines(output, [&](absl::string_view line) {
    ended |= started && line.empty();
    const bool is_id = !ended && absl::StrContains(line, ".py::") && !absl::StartsWith(line, " ");
    started |= is_id;
    return is_id ? line : "";
  });
}

// Only a verbose run names the tests that it skips. A failure must not stop the others.
Invocation Select(absl::string_view command, std::span<const std::string> listed) {
  const auto keywords = [](std::string* out, const std::string& id) { *out += KeywordsOf(id); };
  return {{"-k", CombinedWithUsers(command, "-k", absl::StrJoin(listed, " or ", keywords)),
           "--verbosity=1", "--maxfail=0", "--benchmark-only"}};
}

// Splits a line that starts with a test's id from what follows it. Parameters may hold anything.
std::pair<absl::string_view, absl::string_view> SplitAfterId(absl::string_view line,
                                                             absl::string_view separator) {
  const size_t test = line.find(".py::");
  if (test == absl::string_view::npos) return {};
  size_t end = line.find(separator, test);
  if (line.find('[', test) < end) {
    end = line.find(absl::StrCat("]", separator), test);
    if (end != absl::string_view::npos) ++end;
  }
  if (end == absl::string_view::npos) return {line, ""};
  return {line.substr(0, end), line.substr(end + separator.size())};
}

// The log's paths start at the working folder, and those of lists and results at pytest's root.
std::string KnownId(absl::string_view id, std::span<const std::string> known) {
  if (std::ranges::find(known, id) != known.end()) return std::string(id);
  absl::string_view rest = id;
  while (absl::ConsumePrefix(&rest, "../")) {
  }
  const auto ends_with = [](absl::string_view path, absl::string_view end) {
    return absl::EndsWith(absl::StrCat("/", path), absl::StrCat("/", end));
  };
  const auto found = std::ranges::find_if(known, [&](const std::string& name) {
    return ends_with(name, rest) || ends_with(rest, name);
  });
  return found == known.end() ? std::string(id) : *found;
}

// The first line of each report's exception, by the report's title, such as "Class.test".
std::map<std::string, std::string> ExceptionsIn(absl::string_view log) {
  std::map<std::string, std::string> exceptions;
  absl::string_view title;
  while (!log.empty()) {
    absl::string_view line = TakeLine(log);
    if (absl::ConsumePrefix(&line, "E  "))
      exceptions.emplace(title, absl::StripAsciiWhitespace(line));
    if (!absl::StartsWith(line, "_") || !absl::EndsWith(line, "_") || absl::StartsWith(line, "_ _"))
      continue;
    title = line.substr(line.find(' ') + 1);
    title = title.substr(0, title.rfind(' '));
    title =
        absl::StripPrefix(absl::StripPrefix(title, "ERROR at setup of "), "ERROR at teardown of ");
  }
  return exceptions;
}

// The results leave out a test that fails or skips before it is measured, and keep one that fails
// afterwards.
std::vector<LoggedOutcome> OutcomesInLog(absl::string_view log,
                                         std::span<const std::string> known) {
  const std::map<std::string, std::string> exceptions = ExceptionsIn(log);
  std::vector<LoggedOutcome> outcomes;
  bool in_summary = false;
  while (!log.empty()) {
    absl::string_view line = TakeLine(log);
    if (absl::StartsWith(line, "="))
      in_summary = absl::StrContains(line, " short test summary info ");
    if (in_summary &&
        (absl::ConsumePrefix(&line, "FAILED ") || absl::ConsumePrefix(&line, "ERROR "))) {
      // The summary cuts a cause to the terminal's width.
      const auto [id, cut_cause] = SplitAfterId(line, " - ");
      if (id.empty()) {
        outcomes.push_back({.cause = absl::StrCat("error in ", line)});
        continue;
      }
      const auto exception =
          exceptions.find(absl::StrReplaceAll(id.substr(id.find("::") + 2), {{"::", "."}}));
      outcomes.push_back(
          {.benchmark = KnownId(id, known),
           .cause = exception == exceptions.end() ? std::string(cut_cause) : exception->second});
    }
    for (const absl::string_view verdict : {" SKIPPED", " XFAIL"}) {
      const auto [id, rest] = SplitAfterId(line, verdict);
      if (id.empty() || id == line) continue;
      const absl::string_view reason =
          absl::StartsWith(rest, " (") ? rest.substr(2, rest.rfind(')') - 2) : "";
      // This is how --benchmark-only leaves out ordinary tests.
      if (absl::StartsWith(reason, "Skipping no") && std::ranges::find(known, id) == known.end())
        continue;
      outcomes.push_back({KnownId(id, known), Outcome::kSkipped, std::string(reason)});
    }
  }
  return outcomes;
}

bool MeasuredNothing(absl::string_view output, absl::string_view log) {
  return (output.empty() || absl::StrContains(output, "\"benchmarks\": []")) &&
         (absl::StrContains(log, " skipped") || absl::StrContains(log, " xfailed"));
}

// A sample is made long enough that reading the clock for CPU time does not count.
std::vector<TimingFlag> TimingFlags(absl::Duration length, bool cpu_time) {
  std::vector<TimingFlag> flags = {
      {{"--benchmark-max-time="}, InSeconds(length), /*sets_length=*/true},
      {{"--benchmark-min-time="}, "0.0001"},
      {{"--benchmark-min-rounds="}, "3"}};
  if (cpu_time) flags.push_back({{"--benchmark-timer="}, "time.process_time"});
  return flags;
}

// From drivers/pytest. pytest's own start waits for other programs too unevenly to be subtracted.
std::optional<uint64_t> WaitsInLog(absl::string_view log) {
  constexpr absl::string_view kMark = "\nperflab: waits in tests: ";
  log = absl::ClippedSubstr(log, log.rfind(kMark));
  uint64_t waits = 0;
  if (absl::ConsumePrefix(&log, kMark) && absl::SimpleAtoi(TakeLine(log), &waits)) return waits;
  return std::nullopt;
}

constexpr Timing kTiming = {.lengths = kNativeLengths,
                            .flags = TimingFlags,
                            .goes_by_cpu_time = [](absl::string_view) { return true; },
                            .waits_in_log = WaitsInLog};

}  // namespace
}  // namespace pytest_benchmark_harness

Harness PytestBenchmarkHarness() {
  return {.format = "pytest-benchmark",
          .recognises = pytest_benchmark_harness::Recognises,
          .can_narrow = pytest_benchmark_harness::CanNarrow,
          .list = pytest_benchmark_harness::List,
          .parse_list = pytest_benchmark_harness::ParseList,
          .select = pytest_benchmark_harness::Select,
          .matches_glob = text::GlobMatches,
          .produces = IsListedName,
          .outcomes_in_log = pytest_benchmark_harness::OutcomesInLog,
          .measured_nothing = pytest_benchmark_harness::MeasuredNothing,
          .timing = &pytest_benchmark_harness::kTiming};
}

}  // namespace perflab::formats
