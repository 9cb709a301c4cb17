// Linux tells only the numbers of an Arm processor's cores. Libraries name the core, but many chips
// share one: a Neoverse N1 is an Ampere Altra or a Graviton2, depending on whose machine it is in.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace perflab::agent {

struct ArmCore {
  uint32_t maker = 0;
  uint32_t part = 0;

  auto operator<=>(const ArmCore&) const = default;
};

struct ArmChip {
  std::set<ArmCore> cores;
  std::string vendor;  // Of the machine, like `product`.
  std::string product;
  std::string soc;  // The firmware's id of the chip.
};

// "Ampere Altra (Neoverse N1)"; failing that the cores' names, or their numbers.
std::string NameOf(const ArmChip& chip);

}  // namespace perflab::agent
