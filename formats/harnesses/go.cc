// `go test` lists only top-level benchmarks. Its flags are written with their "test." prefix, which
// a compiled test binary needs and `go test` accepts. The last of two flags wins.
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/text/escape.h"
#include "formats/harnesses/command_line.h"
#include "formats/harnesses/harness.h"
#include "formats/harnesses/listed_names.h"
#include "formats/harnesses/timing.h"
#include "formats/readers/go_lines.h"

namespace perflab::formats {
namespace go_harness {
namespace {

// Its parts between slashes are for the levels of sub-benchmarks.
std::optional<std::string> UsersPattern(absl::string_view command) {
  return FlagValue(command, {"-bench", "--bench", "-test.bench", "--test.bench"});
}

absl::string_view WithoutPackage(absl::string_view name) {
  if (go::IsBenchmarkName(name)) return name;
  return name.substr(name.find(".Benchmark") + 1);
}

bool Recognises(absl::string_view command) {
  return absl::StrContains(command, "-test.bench") ||
         (absl::StrContains(command, "go test") && UsersPattern(command));
}

bool CanNarrow(absl::string_view command) {
  const std::string pattern = UsersPattern(command).value_or("");
  const bool hard_to_split =
      absl::StrContains(pattern, '/') && pattern.find_first_of("|[(") != std::string::npos;
  return !hard_to_split && !IsExpandedByShell(pattern);
}

Invocation List(absl::string_view command) {
  const std::string pattern = UsersPattern(command).value_or("");
  const std::string top = pattern.substr(0, pattern.find('/'));
  return {{absl::StrCat("-test.list=", top.empty() ? "." : top)}};
}

// A package's names are followed by its "ok" line.
std::vector<std::string> ParseList(absl::string_view output) {
  std::vector<std::string> names;
  size_t without_package = 0;
  bool ran = false;
  const std::string valid = text::ValidUtf8(output);
  go::ForEachLine(valid, [&](const go::Line& line) {
    const go::Words words = line.words;
    ran = go::LooksLikeResult(words);
    if (words.size() == 1 && go::IsBenchmarkName(words[0])) names.emplace_back(words[0]);
    if (words.size() == 1 || !go::IsEndOfProcess(words)) return !ran;
    for (; without_package < names.size(); ++without_package) {
      names[without_package] = absl::StrCat(words[1], ".", names[without_package]);
    }
    return true;
  });
  return ran ? std::vector<std::string>() : WithoutRepeats(std::move(names));
}

// Without -test.v, a skipped benchmark prints nothing.
Invocation Select(absl::string_view command, std::span<const std::string> listed) {
  std::vector<std::string> functions;
  for (const std::string& name : listed) functions.push_back(name.substr(name.rfind('.') + 1));
  const std::string pattern = UsersPattern(command).value_or("");
  return {{absl::StrCat("-test.bench=", ExactlyOneOf(WithoutRepeats(std::move(functions))),
                        absl::ClippedSubstr(pattern, pattern.find('/'))),
           "-test.v"}};
}

// A compiled test binary lists no package but reports one, and a lone file does the opposite.
bool MatchesGlob(absl::string_view glob, absl::string_view listed) {
  const absl::string_view function = WithoutPackage(listed);
  return GlobMayMatch(glob, listed, "/-") ||
         GlobMayMatch(function == listed ? WithoutPackage(glob) : glob, function, "/-");
}

bool Produces(absl::string_view listed, absl::string_view benchmark) {
  if (WithoutPackage(listed) == listed || WithoutPackage(benchmark) == benchmark) {
    listed = WithoutPackage(listed);
    benchmark = WithoutPackage(benchmark);
  }
  return IsNameOrVariant(listed, benchmark, "/-");
}

// The benchmark of a stack's line such as "x.io/a_test.BenchmarkSort.func1(0xc0)", if it has one.
std::string BenchmarkInFrame(absl::string_view frame) {
  const size_t dot = frame.find('.', frame.rfind('/') + 1);
  if (dot == absl::string_view::npos || !absl::StrContains(frame, '(')) return "";
  const absl::string_view function =
      frame.substr(dot + 1, frame.find_first_of(".(", dot + 1) - dot - 1);
  if (!go::IsBenchmarkName(function)) return "";
  const absl::string_view package = absl::StripSuffix(frame.substr(0, dot), "_test");
  if (package == "command-line-arguments") return std::string(function);
  return absl::StrCat(absl::StrReplaceAll(package, {{"%2e", "."}}), ".", function);
}

// A panic ends the process before a verdict is printed, and only its stack names the benchmark.
std::vector<LoggedOutcome> OutcomesInLog(absl::string_view log,
                                         std::span<const std::string> /*known*/) {
  std::vector<LoggedOutcome> outcomes;
  bool panicked = false;
  int stacks = 0;  // Since the panic. The first is of the goroutine that panicked.
  go::ForEachLine(log, [&](const go::Line& line) {
    const go::Words words = line.words;
    const bool unbuilt = words[0] == "FAIL" && words.back() == "failed]";
    const bool panics =
        words[0] == "panic:" || (words[0] == "fatal" && words.size() > 2 && words[1] == "error:");
    if (unbuilt || (panics && !panicked)) {
      outcomes.push_back({.cause = absl::StrJoin(words, " "), .fatal = panics});
      panicked = panics;
      stacks = 0;
    } else if (panicked && words[0] == "goroutine") {
      ++stacks;
    } else if (go::IsEndOfProcess(words) && stacks > 0) {
      panicked = false;
    } else if (panicked && stacks == 1) {
      // The outermost is the one that was run.
      if (std::string name = BenchmarkInFrame(words[0]); !name.empty())
        outcomes.back().benchmark = std::move(name);
    }
    return true;
  });
  return outcomes;
}

// As when a pattern leaves none of a function's sub-benchmarks.
bool MeasuredNothing(absl::string_view output, absl::string_view /*log*/) {
  bool passed = false;
  go::ForEachLine(output, [&](const go::Line& line) {
    passed = line.words.size() == 1 && line.words[0] == "PASS";
    return !passed;
  });
  return passed && !absl::StrContains(output, "ns/op");
}

std::vector<TimingFlag> TimingFlags(absl::Duration length, bool /*cpu_time*/) {
  return {{{"-test.benchtime=", "--test.benchtime", "-benchtime", "--benchtime"},
           InMilliseconds(length) + "ms",
           /*sets_length=*/true},
          {{"-test.count=", "--test.count", "-count", "--count"}, "1"}};
}

constexpr Timing kTiming = {.lengths = kNativeLengths, .flags = TimingFlags};

}  // namespace
}  // namespace go_harness

Harness GoHarness() {
  return {.format = "go",
          .recognises = go_harness::Recognises,
          .can_narrow = go_harness::CanNarrow,
          .list = go_harness::List,
          .parse_list = go_harness::ParseList,
          .select = go_harness::Select,
          .matches_glob = go_harness::MatchesGlob,
          .produces = go_harness::Produces,
          .short_name = go_harness::WithoutPackage,
          .outcomes_in_log = go_harness::OutcomesInLog,
          .measured_nothing = go_harness::MeasuredNothing,
          .timing = &go_harness::kTiming};
}

}  // namespace perflab::formats
