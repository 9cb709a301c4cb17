// JMH runs what any of its patterns includes, so another pattern could only add to the user's.
// Excluding everything else narrows them.
#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "formats/harnesses/command_line.h"
#include "formats/harnesses/harness.h"
#include "formats/harnesses/listed_names.h"
#include "formats/harnesses/timing.h"
#include "formats/syntax/source.h"

namespace perflab::formats {
namespace jmh_harness {
namespace {

bool Recognises(absl::string_view command) { return FlagValue(command, {"-rff"}).has_value(); }

Invocation List(absl::string_view /*command*/) { return {{"-l"}}; }

std::vector<std::string> ParseList(absl::string_view output) {
  const absl::string_view list = absl::ClippedSubstr(output, output.find("Benchmarks:"));
  // Java prints ? for a letter that its locale lacks, and such a name could not be selected.
  if (absl::StrContains(list, '?')) return {};
  return NamesInLines(list, DottedNameIn);
}

Invocation Select(absl::string_view /*command*/, std::span<const std::string> listed) {
  return {{"-e", absl::StrCat("^(?!", ExactlyOneOf(listed), ").*")}};
}

bool MatchesGlob(absl::string_view glob, absl::string_view listed) {
  return GlobMayMatch(glob, listed, "(:");
}

bool Produces(absl::string_view listed, absl::string_view benchmark) {
  return IsNameOrVariant(listed, benchmark, "(: ");
}

// A failed benchmark is left out of the results, and JMH exits as if all were well. The log has
// "<failure>" and then the exception, or else what became of the forked process, in brackets.
std::vector<LoggedOutcome> OutcomesInLog(absl::string_view log,
                                         std::span<const std::string> /*known*/) {
  std::vector<LoggedOutcome> outcomes;
  std::string running;
  bool awaits_cause = false;
  while (!log.empty()) {
    absl::string_view line = absl::StripAsciiWhitespace(TakeLine(log));
    if (line.empty()) continue;
    if (awaits_cause) outcomes.back().cause = std::string(line);
    awaits_cause = false;
    if (absl::ConsumePrefix(&line, "# Benchmark: ")) running = std::string(line);
    if (running.empty()) continue;
    if (absl::ConsumePrefix(&line, "# Parameters: "))
      running += absl::StrReplaceAll(line, {{" = ", "="}});
    const size_t mark = std::min({line.find("<failure>"), line.find("<failure: "),
                                  line.find("<forked VM failed"), line.find("<failed to invoke")});
    if (mark == absl::string_view::npos) continue;
    line.remove_prefix(mark);
    awaits_cause = line == "<failure>";
    outcomes.push_back({.benchmark = std::exchange(running, ""),
                        .cause = std::string(absl::StripSuffix(line.substr(1), ">"))});
  }
  return outcomes;
}

// Every launch is a fork of its own already.
std::vector<TimingFlag> TimingFlags(absl::Duration length, bool /*cpu_time*/) {
  const std::string iteration = InMilliseconds(length) + "ms";
  return {{{"-r"}, iteration, /*sets_length=*/true},
          {{"-i"}, "3"},
          {{"-w"}, iteration},
          {{"-wi"}, "4"},
          {{"-f"}, "1"}};
}

constexpr Timing kTiming = {.lengths = {.shortest = absl::Milliseconds(50),
                                        .steady = absl::Milliseconds(200),
                                        .check = absl::Milliseconds(400),
                                        .longest = absl::Milliseconds(3200)},
                            .flags = TimingFlags,
                            .lengths_spent = 14};

}  // namespace
}  // namespace jmh_harness

Harness JmhHarness() {
  return {.format = "jmh",
          .recognises = jmh_harness::Recognises,
          .list = jmh_harness::List,
          .parse_list = jmh_harness::ParseList,
          .select = jmh_harness::Select,
          .matches_glob = jmh_harness::MatchesGlob,
          .produces = jmh_harness::Produces,
          .outcomes_in_log = jmh_harness::OutcomesInLog,
          .outcome_if_unreported = Outcome::kFailed,
          .timing = &jmh_harness::kTiming};
}

}  // namespace perflab::formats
