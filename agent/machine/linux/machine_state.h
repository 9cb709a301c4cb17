#pragma once

#include <filesystem>
#include "agent/machine/conditions.h"

namespace perflab::agent {

// Reads proc/ and sys/ under `root`.
MachineState ReadLinuxMachineState(const std::filesystem::path& root);

}  // namespace perflab::agent
