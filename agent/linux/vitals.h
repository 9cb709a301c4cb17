#pragma once

#include <filesystem>
#include "agent/quiet.h"

namespace perflab::agent {

// Reads proc/ and sys/ under `root`.
Vitals ReadLinuxVitals(const std::filesystem::path& root);

}  // namespace perflab::agent
