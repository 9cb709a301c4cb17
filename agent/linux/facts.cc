#include "agent/linux/facts.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "agent/platform.h"
#include "common/system/files.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

// The value in the first line of the form KEY SEPARATOR VALUE.
std::string FieldOf(absl::string_view lines, absl::string_view key, char separator) {
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    const std::pair<absl::string_view, absl::string_view> field =
        absl::StrSplit(line, absl::MaxSplits(separator, 1));
    if (absl::StripAsciiWhitespace(field.first) != key) continue;
    std::string value = text::Printable(
        absl::StripSuffix(absl::StripPrefix(absl::StripAsciiWhitespace(field.second), "\""), "\""));
    absl::RemoveExtraAsciiWhitespace(&value);
    return value;
  }
  return "";
}

std::string ArchOf(absl::string_view machine) {
  if (machine == "x86_64") return "x64";
  if (machine == "aarch64") return "arm64";
  if (absl::StartsWith(machine, "arm")) return "arm";
  return absl::EndsWith(machine, "86") ? "x86" : std::string(machine);
}

std::string ProcessorOf(absl::string_view cpuinfo) {
  for (const char* key : {"model name", "cpu", "uarch"}) {
    if (std::string name = FieldOf(cpuinfo, key, ':'); !name.empty()) return name;
  }
  // Arm64 kernels give numbers only.
  const std::string implementer = FieldOf(cpuinfo, "CPU implementer", ':');
  if (implementer.empty()) return "";
  return absl::StrCat("Arm implementer ", implementer, " part ", FieldOf(cpuinfo, "CPU part", ':'));
}

}  // namespace

v1::Facts ParseLinuxFacts(absl::string_view os_release, absl::string_view machine,
                          absl::string_view cpuinfo) {
  v1::Facts facts;
  facts.set_os("linux");
  const std::string name = FieldOf(os_release, "NAME", '=');
  const std::string version = absl::StrCat(absl::StripSuffix(name, " GNU/Linux"), " ",
                                           FieldOf(os_release, "VERSION_ID", '='));
  facts.set_os_version(name.empty() ? "Linux" : std::string(absl::StripAsciiWhitespace(version)));
  facts.set_arch(ArchOf(machine));
  facts.set_processor(ProcessorOf(cpuinfo));
  return facts;
}

v1::Facts DetectFacts() {
  const auto read = [](const char* path) {
    return system::ReadFile(path, 16 * system::kMiB).value_or("");
  };
  utsname kernel = {};
  uname(&kernel);
  v1::Facts facts = ParseLinuxFacts(read("/etc/os-release"), kernel.machine, read("/proc/cpuinfo"));
  facts.set_host(text::Printable(system::HostName()));
  facts.set_cores(static_cast<uint32_t>(sysconf(_SC_NPROCESSORS_ONLN)));
  facts.set_memory_bytes(static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE));
  return facts;
}

}  // namespace perflab::agent
