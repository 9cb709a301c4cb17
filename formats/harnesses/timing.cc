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

// As the command has it, or nothing.
std::optional<std::string> AsGiven(const TimingFlag& flag, absl::string_view command) {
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
  const size_t usual = timing.flags(timing.lengths.steady, /*cpu_time=*/false).size();
  const std::vector<TimingFlag> flags = timing.flags(timing.lengths.steady, /*cpu_time=*/true);
  UserTimingFlags own;
  for (size_t at = 0; at < flags.size(); ++at) {
    const std::optional<std::string> given = AsGiven(flags[at], command);
    if (!given) continue;
    // A switch, such as one that turns plots off, costs nothing.
    if (!flags[at].value.empty()) absl::StrAppend(&own.text, own.text.empty() ? "" : " ", *given);
    own.set_length = own.set_length || flags[at].sets_length;
    own.forbid_cpu_time = own.forbid_cpu_time || at >= usual;
  }
  // No flag is added beside the command's own length.
  own.forbid_cpu_time = own.forbid_cpu_time || (own.set_length && flags.size() > usual);
  return own;
}

void AddTiming(const Timing& timing, absl::string_view command, absl::Duration length,
               bool cpu_time, Invocation& invocation) {
  for (const TimingFlag& flag : timing.flags(length, cpu_time)) {
    if (AsGiven(flag, command)) continue;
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
