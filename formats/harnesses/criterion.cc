// Criterion takes one regular expression as its filter, and refuses a second.
#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/text/glob.h"
#include "formats/harnesses/command_line.h"
#include "formats/harnesses/harness.h"
#include "formats/harnesses/listed_names.h"
#include "formats/harnesses/timing.h"
#include "formats/syntax/source.h"

namespace perflab::formats {
namespace criterion_harness {
namespace {

// The flags of Cargo and Criterion that are followed by a value.
constexpr auto kValueFlags = std::to_array<absl::string_view>({"--bench",
                                                               "--bin",
                                                               "-p",
                                                               "--package",
                                                               "--exclude",
                                                               "-F",
                                                               "--features",
                                                               "-j",
                                                               "--jobs",
                                                               "--profile",
                                                               "--target",
                                                               "--target-dir",
                                                               "--manifest-path",
                                                               "--config",
                                                               "--message-format",
                                                               "--color",
                                                               "-s",
                                                               "--save-baseline",
                                                               "-b",
                                                               "--baseline",
                                                               "--sample-size",
                                                               "--warm-up-time",
                                                               "--measurement-time",
                                                               "--nresamples",
                                                               "--noise-threshold",
                                                               "--confidence-level",
                                                               "--significance-level",
                                                               "--plotting-backend",
                                                               "--output-format"});

// The words after `cargo bench`, or after the program, up to where the lab's arguments go.
std::vector<std::string> ArgumentsOf(absl::string_view command) {
  std::vector<std::string> words =
      SplitCommand(command.substr(0, std::min(command.find("{args}"), command.find('>'))));
  auto program = std::ranges::find_if(
      words, [](const std::string& word) { return word == "cargo" || word.ends_with("/cargo"); });
  if (program == words.end()) {
    program = std::ranges::find_if(
        words, [](const std::string& word) { return !absl::StrContains(word, '='); });
  } else {
    program = std::find_if(program, words.end(), [](const std::string& word) {
      return word == "bench" || word == "criterion";
    });
  }
  words.erase(words.begin(), program == words.end() ? program : program + 1);
  return words;
}

bool Recognises(absl::string_view command) { return absl::StrContains(command, "CRITERION_HOME="); }

bool CanNarrow(absl::string_view command) {
  bool is_cargo_flag = absl::StrContains(command, "cargo ");
  bool is_value = false;
  for (const std::string& word : ArgumentsOf(command)) {
    if (!is_value && !absl::StartsWith(word, "-")) return false;
    is_cargo_flag = is_cargo_flag && word != "--";
    // Criterion's own --bench takes no value.
    is_value = std::ranges::find(kValueFlags, word) != kValueFlags.end() &&
               (is_cargo_flag || word != "--bench");
  }
  return true;
}

Invocation WithHarnessArgument(absl::string_view command, std::string argument) {
  const std::vector<std::string> words = ArgumentsOf(command);
  const bool needs_dashes =
      absl::StrContains(command, "cargo ") && std::ranges::find(words, "--") == words.end();
  if (needs_dashes) return {{"--", std::move(argument)}};
  return {{std::move(argument)}};
}

Invocation List(absl::string_view command) { return WithHarnessArgument(command, "--list"); }

std::vector<std::string> ParseList(absl::string_view output) {
  std::vector<std::string> names = NamesInLines(output, [](absl::string_view line) {
    return absl::ConsumeSuffix(&line, ": benchmark") || absl::ConsumeSuffix(&line, ": bench") ? line
                                                                                              : "";
  });
  // A long name is listed cut short, and could not be selected.
  const bool cut = std::ranges::any_of(
      names, [](const std::string& name) { return absl::EndsWith(name, "..."); });
  return cut ? std::vector<std::string>() : names;
}

Invocation Select(absl::string_view command, std::span<const std::string> listed) {
  return WithHarnessArgument(command, ExactlyOneOf(listed));
}

// A panic ends the process, in the benchmark that has been announced but not yet analysed.
std::vector<LoggedOutcome> OutcomesInLog(absl::string_view log,
                                         std::span<const std::string> /*known*/) {
  absl::string_view running;
  std::vector<LoggedOutcome> outcomes;
  size_t confirmed = 0;  // Panics after these may yet turn out to have been caught.
  while (!log.empty()) {
    absl::string_view line = TakeLine(log);
    if (absl::ConsumePrefix(&line, "Benchmarking ")) {
      const bool is_phase = !running.empty() && absl::StartsWith(line, absl::StrCat(running, ": "));
      if (is_phase || running.empty()) outcomes.resize(confirmed);
      confirmed = outcomes.size();
      if (!is_phase) running = line;
      if (is_phase && absl::EndsWith(line, ": Analyzing")) running = "";
    }
    const size_t panic = line.find(" panicked at ");
    if (!absl::StartsWith(line, "thread '") || panic == absl::string_view::npos) continue;
    std::string cause(line.substr(panic + 1));
    // Since Rust 1.73, the message has a line of its own.
    if (absl::EndsWith(line, ":")) absl::StrAppend(&cause, " ", TakeLine(log));
    if (outcomes.size() == confirmed)
      outcomes.push_back(
          {.benchmark = std::string(running), .cause = std::move(cause), .fatal = true});
  }
  return outcomes;
}

// Its own statistics and plots are of no use here. Before 0.4 it takes whole seconds only.
std::vector<TimingFlag> TimingFlags(absl::Duration length, bool /*cpu_time*/) {
  const absl::Duration warm_up = length < absl::Seconds(1) ? length / 2 : length;
  return {{{"--measurement-time"}, InSeconds(length), /*sets_length=*/true},
          {{"--warm-up-time"}, InSeconds(warm_up)},
          {{"--sample-size", "--quick"}, "10"},
          {{"--nresamples"}, "1001"},
          {{"--noplot", "-n"}, ""}};
}

constexpr Timing kTiming = {.lengths = kNativeLengths,
                            .flags = TimingFlags,
                            .lengths_spent = 3,
                            .may_want_whole_seconds = true};

}  // namespace
}  // namespace criterion_harness

Harness CriterionHarness() {
  return {.format = "criterion",
          .recognises = criterion_harness::Recognises,
          .can_narrow = criterion_harness::CanNarrow,
          .list = criterion_harness::List,
          .parse_list = criterion_harness::ParseList,
          .select = criterion_harness::Select,
          .matches_glob = text::GlobMatches,
          .produces = IsListedName,
          .outcomes_in_log = criterion_harness::OutcomesInLog,
          .outcome_if_unreported = Outcome::kFailed,
          .timing = &criterion_harness::kTiming};
}

}  // namespace perflab::formats
