#include "agent/machine/facts.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "agent/machine/platform.h"
#include "common/system/files.h"
#include "common/system/os.h"
#include "common/text/escape.h"

namespace perflab::agent {

v1::Facts DetectFacts() {
  const auto read = [](const char* path, const char* otherwise = "") {
    return system::ReadFile(path, 16 * system::kMiB).value_or(otherwise);
  };
  utsname kernel = {};
  uname(&kernel);
  v1::Facts facts =
      FactsFrom(LinuxReadings{.process_arch = ProcessArch(),
                              .os_release = read("/etc/os-release"),
                              .kernel_arch = read("/proc/sys/kernel/arch", kernel.machine),
                              .cpuinfo = read("/proc/cpuinfo"),
                              .vendor = read("/sys/class/dmi/id/sys_vendor"),
                              .product = read("/sys/class/dmi/id/product_name"),
                              .soc = read("/sys/devices/soc0/soc_id")});
  facts.set_host(text::Printable(system::HostName()));
  facts.set_cores(static_cast<uint32_t>(sysconf(_SC_NPROCESSORS_ONLN)));
  facts.set_memory_bytes(static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE));
  return facts;
}

}  // namespace perflab::agent
