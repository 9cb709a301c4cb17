// How to make a harness list its benchmarks and run only some of them. To add one, write a
// file in this folder with a function that returns a Harness, and name that function in
// harness_list.inc.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "formats/core/result.h"

namespace perflab::formats {

// What to add to a suite's `run` command.
struct Invocation {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;
};

// A benchmark that failed or was skipped.
struct LoggedOutcome {
  std::string benchmark;  // As listed or as reported. Empty for a failure outside any benchmark.
  Outcome outcome = Outcome::kFailed;
  std::string cause;
  bool fatal = false;  // It ended the process, so the benchmarks after it did not run.

  bool operator==(const LoggedOutcome&) const = default;
};

struct Timing;

// `command` is always the text of the suite's `run` command.
struct Harness {
  absl::string_view format;  // That of the reader of its results.

  // True if the command is plainly this harness's, for suites that state no format.
  bool (*recognises)(absl::string_view command);

  // False for a command that chooses its benchmarks in a way that added arguments cannot narrow.
  bool (*can_narrow)(absl::string_view command) = [](absl::string_view) { return true; };

  // Makes the command print its benchmarks' names and run none.
  Invocation (*list)(absl::string_view command);

  // The names in that output, in order and without repeats.
  std::vector<std::string> (*parse_list)(absl::string_view output);

  // Makes the command run only these listed names.
  Invocation (*select)(absl::string_view command, std::span<const std::string> listed);

  // True if the user's `glob`, written for the names in results, asks for this listed name. Some
  // harnesses list a benchmark once and report it once for each set of parameters.
  bool (*matches_glob)(absl::string_view glob, absl::string_view listed);

  // True if running the listed name produces a result called `benchmark`.
  bool (*produces)(absl::string_view listed, absl::string_view benchmark);

  // A listed or reported name as the harness's users type it. Filters match that too.
  absl::string_view (*short_name)(absl::string_view name) = [](absl::string_view name) {
    return name;
  };

  // Why a command may have listed nothing, and what to do about it.
  absl::string_view listing_advice =
      "if its command does not pass arguments on to the harness, mark their place with {args}";

  // True if listing writes to the file of results too. If not, a command that wrote there is taken
  // to have ignored the request.
  bool lists_to_output = false;

  // What the end of a launch's log tells, and its results may not. `known` has the names that the
  // launch selected or reported.
  std::vector<LoggedOutcome> (*outcomes_in_log)(absl::string_view log,
                                                std::span<const std::string> known) =
      [](absl::string_view, std::span<const std::string>) { return std::vector<LoggedOutcome>(); };

  // What became of a selected benchmark that a launch with no error did not mention.
  Outcome outcome_if_unreported = Outcome::kSkipped;

  // Asked of a launch with no error whose output cannot be read. True if the harness ran to its end
  // and had nothing to measure; otherwise the launch fails.
  bool (*measured_nothing)(absl::string_view output, absl::string_view log) =
      [](absl::string_view, absl::string_view) { return false; };

  const Timing* timing = nullptr;  // Every harness must set it.
};

// A suite's stated format, or else that of the harness that its `run` command plainly starts. Empty
// if there is neither.
absl::string_view FormatOfSuite(absl::string_view format, absl::string_view command);

// The harness of a suite with this format (empty if unstated) and `run` command. Null if there is
// none, or if it cannot list and filter.
const Harness* FindHarness(absl::string_view format, absl::string_view command);

}  // namespace perflab::formats
