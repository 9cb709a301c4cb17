// How to tell a harness for how long to measure. docs/design/measuring.md lists the flags and
// lengths.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "formats/harnesses/harness.h"

namespace perflab::formats {

// A length is how long the harness is told to measure one benchmark, or one iteration of it.
struct MeasuringLengths {
  absl::Duration shortest;  // Where a comparison starts.
  absl::Duration steady;    // For a history, and for a fixed number of rounds.
  absl::Duration check;     // The least for a launch that checks short ones.
  absl::Duration longest;   // About the harness's own default, and so never checked.
};

// Of harnesses whose code needs no warming up.
constexpr MeasuringLengths kNativeLengths = {.shortest = absl::Milliseconds(2),
                                             .steady = absl::Milliseconds(32),
                                             .check = absl::Milliseconds(16),
                                             .longest = absl::Milliseconds(512)};

struct TimingFlag {
  // The first is the one that is added. One that ends in = is joined to its value, and a name in
  // capitals is a variable.
  std::vector<absl::string_view> spellings;
  std::string value;
  // A command that has this flag sets its own length, and gets no flags added.
  bool sets_length = false;
};

struct Timing {
  MeasuringLengths lengths;

  // With `cpu_time`, the results must hold CPU time, as `time` or as `cpu_time`. The flags for that
  // come last.
  std::vector<TimingFlag> (*flags)(absl::Duration length, bool cpu_time);

  // About how many lengths a launch spends on one benchmark, and what it spends before the first.
  double lengths_spent = 2;
  absl::Duration start;

  // Null if the harness cannot measure CPU time. False for a benchmark that uses wall time.
  bool (*goes_by_cpu_time)(absl::string_view listed) = nullptr;

  // Where a launch's log tells how often its benchmarks waited, apart from its start.
  std::optional<uint64_t> (*waits_in_log)(absl::string_view log) = nullptr;

  // True if some versions refuse a fraction of a second.
  bool may_want_whole_seconds = false;
};

// Those of the harness's flags that `command` gives itself, with their values. The text of the
// command may include its variables.
struct UserTimingFlags {
  std::string text;
  bool set_length = false;
  bool forbid_cpu_time = false;
};
UserTimingFlags UserTimingFlagsOf(const Timing& timing, absl::string_view command);

// Adds the flags that `command` lacks.
void AddTiming(const Timing& timing, absl::string_view command, absl::Duration length,
               bool cpu_time, Invocation& invocation);

// As flags take them: "0.002", and whole numbers.
std::string InSeconds(absl::Duration length);
std::string InMilliseconds(absl::Duration length);

}  // namespace perflab::formats
