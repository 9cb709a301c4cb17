#include "agent/machine/facts.h"

#include <mach/mach.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <array>

#include "agent/machine/platform.h"
#include "common/protocol/time.h"
#include "common/system/os.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

// Zero if the system has no such setting.
template <typename Value>
Value Setting(const char* name) {
  Value value = {};
  size_t size = sizeof value;
  sysctlbyname(name, &value, &size, nullptr, 0);
  return value;
}

std::string TextSetting(const char* name) { return Setting<std::array<char, 256>>(name).data(); }

}  // namespace

v1::Facts DetectFacts() {
  v1::Facts facts =
      FactsFrom(MacReadings{.process_arch = ProcessArch(),
                            .version = TextSetting("kern.osproductversion"),
                            .processor = TextSetting("machdep.cpu.brand_string"),
                            .translated = Setting<int>("sysctl.proc_translated") == 1});
  facts.set_host(text::Printable(system::HostName()));
  facts.set_cores(Setting<uint32_t>("hw.logicalcpu"));
  facts.set_memory_bytes(Setting<uint64_t>("hw.memsize"));
  return facts;
}

MachineState ReadMachineState() {
  static const host_t host = mach_host_self();
  host_cpu_load_info_data_t load = {};
  mach_msg_type_number_t count = HOST_CPU_LOAD_INFO_COUNT;
  host_statistics(host, HOST_CPU_LOAD_INFO, reinterpret_cast<host_info_t>(&load), &count);
  const uint64_t ticks = uint64_t{load.cpu_ticks[CPU_STATE_USER]} + load.cpu_ticks[CPU_STATE_NICE] +
                         load.cpu_ticks[CPU_STATE_SYSTEM];
  return {.time = protocol::SteadyNow(), .busy = absl::Seconds(ticks) / sysconf(_SC_CLK_TCK)};
}

}  // namespace perflab::agent
