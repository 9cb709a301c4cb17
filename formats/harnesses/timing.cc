#include "formats/harnesses/timing.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "formats/harnesses/command_line.h"

namespace perflab::formats {
namespace {

// The flag and its value as the command gives them, if it does.
std::optional<std::string> FlagAsGiven(const TimingFlag& flag, absl::string_view command) {
  for (const absl::string_view spelling : flag.spellings) {
    const absl::string_view name = absl::StripSuffix(spelling, "=");
    const std::optional<std::string> value = FlagValue(command, {name});
    if (!value) continue;
    const bool has_value = !flag.value.empty() && !absl::StartsWith(*value, "-");
    return has_value ? absl::StrCat(name, "=", *value) : std::string(name);
  }
  return std::nullopt;
}

}  // namespace

UserTimingFlags UserTimingFlagsOf(const Timing& timing, absl::string_view command) {
  const size_t flags_without_cpu_time =
      timing.flags(timing.lengths.steady, /*cpu_time=*/false).size();
  const std::vector<TimingFlag> flags = timing.flags(timing.lengths.steady, /*cpu_time=*/true);
  UserTimingFlags own;
  for (size_t at = 0; at < flags.size(); ++at) {
    const std::optional<std::string> given = FlagAsGiven(flags[at], command);
    if (!given) continue;
    // A switch, such as one that turns plots off, costs nothing.
    if (!flags[at].value.empty()) absl::StrAppend(&own.text, own.text.empty() ? "" : " ", *given);
    own.set_length = own.set_length || flags[at].sets_length;
    own.forbid_cpu_time = own.forbid_cpu_time || at >= flags_without_cpu_time;
  }
  // A command that sets its own length gets no flags, not even those for CPU time.
  own.forbid_cpu_time =
      own.forbid_cpu_time || (own.set_length && flags.size() > flags_without_cpu_time);
  return own;
}

void AddTiming(const Timing& timing, absl::string_view command, absl::Duration length,
               bool cpu_time, Invocation& invocation) {
  for (const TimingFlag& flag : timing.flags(length, cpu_time)) {
    if (FlagAsGiven(flag, command)) continue;
    const std::string name(flag.spellings.front());
    if (absl::ascii_isupper(static_cast<unsigned char>(name.front()))) {
      invocation.environment[name] = flag.value;
    } else if (name.ends_with('=') || flag.value.empty()) {
      invocation.arguments.push_back(name + flag.value);
    } else {
      invocation.arguments.insert(invocation.arguments.end(), {name, flag.value});
    }
  }
}

std::string InSeconds(absl::Duration length) { return absl::StrCat(absl::ToDoubleSeconds(length)); }

std::string InMilliseconds(absl::Duration length) {
  return absl::StrCat(std::max<int64_t>(absl::ToInt64Milliseconds(length), 1));
}

}  // namespace perflab::formats
