#include "agent/machine/linux/machine_state.h"

#include <unistd.h>
#include <set>
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "agent/machine/platform.h"
#include "common/protocol/time.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

std::string ReadSetting(const std::filesystem::path& file) {
  return text::Printable(
      absl::StripAsciiWhitespace(system::ReadFile(file, system::kMiB).value_or("")));
}

uint64_t NumberIn(absl::string_view text) {
  uint64_t number = 0;
  return absl::SimpleAtoi(text, &number) ? number : 0;
}

absl::Duration BusyTime(const std::string& statistics) {
  // The columns are: cpu user nice system idle iowait irq softirq steal. Idle and iowait are not
  // busy.
  const std::vector<absl::string_view> words = absl::StrSplit(
      absl::string_view(statistics).substr(0, statistics.find('\n')), ' ', absl::SkipEmpty());
  uint64_t ticks = 0;
  for (const size_t column : {1, 2, 3, 6, 7, 8})
    ticks += column < words.size() ? NumberIn(words[column]) : 0;
  return absl::Seconds(ticks) / sysconf(_SC_CLK_TCK);
}

}  // namespace

MachineState ReadLinuxMachineState(const std::filesystem::path& root) {
  const std::filesystem::path processors = root / "sys/devices/system/cpu";
  MachineState state{.time = protocol::SteadyNow()};
  std::error_code absent;
  std::set<std::string> governors;
  for (const auto& processor : std::filesystem::directory_iterator(processors, absent)) {
    if (!absl::ascii_isdigit(processor.path().string().back())) continue;
    governors.insert(ReadSetting(processor.path() / "cpufreq/scaling_governor"));
    for (const char* count : {"core_throttle_count", "package_throttle_count"}) {
      state.throttlings += NumberIn(ReadSetting(processor.path() / "thermal_throttle" / count));
    }
  }
  governors.erase("");
  state.settings.set_governor(absl::StrJoin(governors, ","));
  if (const std::string off = ReadSetting(processors / "intel_pstate/no_turbo"); !off.empty()) {
    state.settings.set_turbo(off == "0");
  } else if (const std::string on = ReadSetting(processors / "cpufreq/boost"); !on.empty()) {
    state.settings.set_turbo(on == "1");
  }
  for (const auto& supply :
       std::filesystem::directory_iterator(root / "sys/class/power_supply", absent)) {
    // A wireless mouse has a battery too.
    if (ReadSetting(supply.path() / "status") == "Discharging" &&
        ReadSetting(supply.path() / "scope") != "Device") {
      state.settings.set_on_battery(true);
    }
  }
  state.busy = BusyTime(system::ReadFile(root / "proc/stat", 16 * system::kMiB).value_or(""));
  return state;
}

MachineState ReadMachineState() { return ReadLinuxMachineState("/"); }

}  // namespace perflab::agent
