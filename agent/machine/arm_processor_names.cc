#include "agent/machine/arm_processor_names.h"

#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace perflab::agent {
namespace {

// The numbers are those of Linux's arch/arm64/include/asm/cputype.h. Apple numbers the efficiency
// cores of a chip one below its performance cores.
std::string NameOfCore(ArmCore core) {
  constexpr uint32_t kApple = 0x61;
  static const std::map<uint32_t, std::map<uint32_t, const char*>> names = {
      {0x41,
       {{0xc07, "Cortex-A7"},
        {0xc09, "Cortex-A9"},
        {0xc0f, "Cortex-A15"},
        {0xd03, "Cortex-A53"},
        {0xd05, "Cortex-A55"},
        {0xd07, "Cortex-A57"},
        {0xd08, "Cortex-A72"},
        {0xd09, "Cortex-A73"},
        {0xd0a, "Cortex-A75"},
        {0xd0b, "Cortex-A76"},
        {0xd0c, "Neoverse N1"},
        {0xd0d, "Cortex-A77"},
        {0xd40, "Neoverse V1"},
        {0xd41, "Cortex-A78"},
        {0xd44, "Cortex-X1"},
        {0xd49, "Neoverse N2"},
        {0xd4f, "Neoverse V2"},
        {0xd84, "Neoverse V3"}}},
      {0x43, {{0x0a1, "Cavium ThunderX"}, {0x0af, "Cavium ThunderX2"}}},
      {0x46, {{0x001, "Fujitsu A64FX"}}},
      {0x48, {{0xd01, "HiSilicon Kunpeng 920"}}},
      {0x50, {{0x000, "Ampere eMAG or X-Gene"}}},
      {0x51, {{0x001, "Qualcomm Oryon"}, {0x804, "Kryo 4xx"}, {0x805, "Kryo 4xx"}}},
      {kApple,
       {{0x023, "Apple M1"},
        {0x025, "Apple M1 Pro"},
        {0x029, "Apple M1 Max or Ultra"},
        {0x033, "Apple M2"},
        {0x035, "Apple M2 Pro"},
        {0x039, "Apple M2 Max or Ultra"},
        {0x043, "Apple M3"},
        {0x045, "Apple M3 Pro"},
        {0x049, "Apple M3 Max or Ultra"},
        {0x053, "Apple M4"}}},
      {0x6d, {{0xd49, "Azure Cobalt 100"}}},
      {0xc0, {{0xac3, "AmpereOne"}, {0xac4, "AmpereOne A"}}}};
  const uint32_t part = core.maker == kApple ? core.part | 1U : core.part;
  if (names.contains(core.maker) && names.at(core.maker).contains(part))
    return names.at(core.maker).at(part);
  return absl::StrFormat("Arm implementer %#x part %#x", core.maker, core.part);
}

std::string NameOfChip(const ArmChip& chip, const std::string& cores) {
  static const std::map<std::pair<std::string, std::string>, const char*> by_vendor = {
      {{"Amazon EC2", "Cortex-A72"}, "AWS Graviton"},
      {{"Amazon EC2", "Neoverse N1"}, "AWS Graviton2"},
      {{"Amazon EC2", "Neoverse V1"}, "AWS Graviton3"},
      {{"Amazon EC2", "Neoverse V2"}, "AWS Graviton4"},
      {{"Google", "Neoverse N1"}, "Ampere Altra"},
      {{"Google", "Neoverse V2"}, "Google Axion"},
      {{"Microsoft Corporation", "Neoverse N1"}, "Ampere Altra"},
      {{"Microsoft Corporation", "Neoverse N2"}, "Azure Cobalt 100"}};
  if (const auto found = by_vendor.find({chip.vendor, cores}); found != by_vendor.end())
    return found->second;
  // The id starts with its maker's JEDEC code.
  if (cores == "Neoverse N1" && absl::StartsWith(chip.soc, "jep106:0a16")) return "Ampere Altra";
  if (cores == "Kryo 4xx" && chip.product == "Surface Pro X") return "Microsoft SQ1 or SQ2";
  return "";
}

}  // namespace

std::string NameOf(const ArmChip& chip) {
  std::set<std::string> names;
  for (const ArmCore core : chip.cores) names.insert(NameOfCore(core));
  const std::string cores = absl::StrJoin(names, " and ");
  const std::string whole = NameOfChip(chip, cores);
  return whole.empty() ? cores : absl::StrCat(whole, " (", cores, ")");
}

}  // namespace perflab::agent
