#include "agent/machine/facts.h"

#include <array>

#include "agent/machine/platform.h"
#include "common/protocol/time.h"
#include "common/system/os.h"
#include "common/system/windows/api.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

std::string RegistryText(const wchar_t* key, const wchar_t* name) {
  std::array<wchar_t, 256> text = {};
  DWORD size = sizeof text;
  const LSTATUS found =
      RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ | RRF_SUBKEY_WOW6464KEY, nullptr,
                   text.data(), &size);
  return found == ERROR_SUCCESS ? system::Narrow(text.data()) : "";
}

std::string WineVersion() {
  const FARPROC found = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version");
  // By way of the one function type that may be cast to any other.
  const auto version = reinterpret_cast<const char* (*)()>(reinterpret_cast<void (*)()>(found));
  return version == nullptr ? "" : version();
}

}  // namespace

v1::Facts DetectFacts() {
  const wchar_t* const windows = LR"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)";
  WindowsReadings readings{
      .process_arch = ProcessArch(),
      .product = RegistryText(windows, L"ProductName"),
      .build = RegistryText(windows, L"CurrentBuildNumber"),
      .processor = RegistryText(LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                                L"ProcessorNameString"),
      .wine = WineVersion()};
  USHORT process_machine = 0;
  IsWow64Process2(GetCurrentProcess(), &process_machine, &readings.native_machine);
  v1::Facts facts = FactsFrom(readings);
  facts.set_host(text::Printable(system::HostName()));
  facts.set_cores(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
  MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  facts.set_memory_bytes(memory.ullTotalPhys);
  return facts;
}

MachineState ReadMachineState() {
  FILETIME idle = {};
  FILETIME kernel = {};
  FILETIME user = {};
  GetSystemTimes(&idle, &kernel, &user);
  // The kernel's time includes the idle time.
  MachineState state{
      .time = protocol::SteadyNow(),
      .busy = system::DurationOf(kernel) + system::DurationOf(user) - system::DurationOf(idle)};
  SYSTEM_POWER_STATUS power = {};
  state.settings.set_on_battery(GetSystemPowerStatus(&power) && power.ACLineStatus == 0);
  return state;
}

std::shared_ptr<void> StayAwake() {
  SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED);
  return {GetCurrentThread(), [](void*) { SetThreadExecutionState(ES_CONTINUOUS); }};
}

}  // namespace perflab::agent
