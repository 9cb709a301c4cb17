// From what each operating system reports to a machine's facts. No I/O.
#pragma once

#include <cstdint>
#include <string>

#include "perflab/v1/lab.pb.h"

namespace perflab::agent {

// The architecture that this program was built for.
std::string ProcessArch();

struct LinuxReadings {
  std::string process_arch;
  std::string os_release;   // /etc/os-release
  std::string kernel_arch;  // /proc/sys/kernel/arch, which an emulator leaves alone; else uname -m
  std::string cpuinfo;      // /proc/cpuinfo
  std::string vendor;       // /sys/class/dmi/id/sys_vendor
  std::string product;      // /sys/class/dmi/id/product_name
  std::string soc;          // /sys/devices/soc0/soc_id
};

struct WindowsReadings {
  std::string process_arch;
  uint16_t native_machine = 0;  // From IsWow64Process2.
  std::string product;  // The registry's ProductName, CurrentBuildNumber and ProcessorNameString.
  std::string build;
  std::string processor;
  std::string wine;  // Its version.
};

struct MacReadings {
  std::string process_arch;
  std::string version;      // kern.osproductversion
  std::string processor;    // machdep.cpu.brand_string
  bool translated = false;  // sysctl.proc_translated
};

// The system, the architectures and the processor.
v1::Facts FactsFrom(const LinuxReadings& readings);
v1::Facts FactsFrom(const WindowsReadings& readings);
v1::Facts FactsFrom(const MacReadings& readings);

}  // namespace perflab::agent
