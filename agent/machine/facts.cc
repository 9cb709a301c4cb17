#include "agent/machine/facts.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "agent/machine/arm_processor_names.h"
#include "common/protocol/emulation.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

// Its registry still says Windows 10.
constexpr int kFirstWindows11Build = 22'000;

std::string CleanText(absl::string_view written) {
  std::string text(written);
  absl::RemoveExtraAsciiWhitespace(&text);
  return text::Printable(text);
}

// The values in the lines of the form KEY SEPARATOR VALUE.
std::vector<std::string> FieldsOf(absl::string_view lines, absl::string_view key, char separator) {
  std::vector<std::string> values;
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    const std::pair<absl::string_view, absl::string_view> field =
        absl::StrSplit(line, absl::MaxSplits(separator, 1));
    if (absl::StripAsciiWhitespace(field.first) != key) continue;
    values.emplace_back(absl::StripSuffix(absl::StripPrefix(CleanText(field.second), "\""), "\""));
  }
  return values;
}

std::string FieldOf(absl::string_view lines, absl::string_view key, char separator) {
  const std::vector<std::string> values = FieldsOf(lines, key, separator);
  return values.empty() ? "" : values.front();
}

std::string ArchOf(absl::string_view machine) {
  if (machine == "x86_64") return "x64";
  // A 64-bit kernel calls itself armv8l to 32-bit programs.
  if (machine == "aarch64" || machine == "armv8l") return "arm64";
  if (absl::StartsWith(machine, "arm")) return "arm";
  return absl::EndsWith(machine, "86") ? "x86" : std::string(machine);
}

std::string ProcessorOf(const LinuxReadings& readings) {
  const std::vector<std::string> makers = FieldsOf(readings.cpuinfo, "CPU implementer", ':');
  const std::vector<std::string> parts = FieldsOf(readings.cpuinfo, "CPU part", ':');
  ArmChip chip{.vendor = CleanText(readings.vendor),
               .product = CleanText(readings.product),
               .soc = CleanText(readings.soc)};
  for (size_t at = 0; at < std::min(makers.size(), parts.size()); ++at) {
    ArmCore core;
    if (absl::SimpleHexAtoi(makers[at], &core.maker) && absl::SimpleHexAtoi(parts[at], &core.part))
      chip.cores.insert(core);
  }
  if (!chip.cores.empty()) return NameOf(chip);
  for (const char* key : {"model name", "cpu", "uarch"}) {
    if (std::string name = FieldOf(readings.cpuinfo, key, ':'); !name.empty()) return name;
  }
  return "";
}

}  // namespace

std::string ProcessArch() {
#if defined(__x86_64__)
  return "x64";
#elif defined(__aarch64__)
  return "arm64";
#elif defined(__i386__)
  return "x86";
#elif defined(__arm__)
  return "arm";
#else
  return "";
#endif
}

v1::Facts FactsFrom(const LinuxReadings& readings) {
  v1::Facts facts;
  facts.set_os("linux");
  const std::string name = FieldOf(readings.os_release, "NAME", '=');
  const std::string version = FieldOf(readings.os_release, "VERSION_ID", '=');
  const std::string release = absl::StrCat(absl::StripSuffix(name, " GNU/Linux"), " ", version);
  facts.set_os_version(name.empty() ? "Linux" : CleanText(release));
  // Under an emulator, uname is the guest's, but an older one shows the host's cpuinfo.
  const std::string maker = FieldOf(readings.cpuinfo, "vendor_id", ':');
  const std::string kernel = ArchOf(CleanText(readings.kernel_arch));
  const bool x86_host = maker == "GenuineIntel" || maker == "AuthenticAMD";
  facts.set_machine_arch(x86_host && kernel != "x86" ? "x64" : kernel);
  facts.set_agent_arch(readings.process_arch.empty() ? kernel : readings.process_arch);
  facts.set_arch(facts.agent_arch());
  facts.set_processor(ProcessorOf(readings));
  protocol::MarkIfArchIsEmulated(facts);
  return facts;
}

v1::Facts FactsFrom(const WindowsReadings& readings) {
  const std::map<uint16_t, std::string> machines = {
      {0x014c, "x86"}, {0x8664, "x64"}, {0x01c4, "arm"}, {0xaa64, "arm64"}};
  v1::Facts facts;
  facts.set_os("windows");
  int build = 0;
  const bool is_windows_11 =
      absl::SimpleAtoi(readings.build, &build) && build >= kFirstWindows11Build;
  const std::string product = absl::StrReplaceAll(
      readings.product, {{"Windows 10", is_windows_11 ? "Windows 11" : "Windows 10"}});
  facts.set_os_version(CleanText(absl::StrCat(product, " build ", readings.build)));
  const auto machine = machines.find(readings.native_machine);
  facts.set_machine_arch(machine == machines.end() ? readings.process_arch : machine->second);
  facts.set_agent_arch(readings.process_arch);
  // A child runs as what it was built for, whatever its parent is.
  facts.set_arch(facts.machine_arch());
  facts.set_processor(CleanText(readings.processor));
  if (!readings.wine.empty()) protocol::MarkEmulated("Wine " + CleanText(readings.wine), facts);
  return facts;
}

v1::Facts FactsFrom(const MacReadings& readings) {
  v1::Facts facts;
  facts.set_os("macos");
  facts.set_os_version(CleanText("macOS " + readings.version));
  facts.set_machine_arch(readings.translated ? "arm64" : readings.process_arch);
  facts.set_agent_arch(readings.process_arch);
  // The children of a translated process are translated too.
  facts.set_arch(readings.process_arch);
  facts.set_processor(CleanText(readings.processor));
  if (readings.translated) protocol::MarkEmulated("Rosetta", facts);
  return facts;
}

}  // namespace perflab::agent
