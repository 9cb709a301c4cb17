#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "common/system/os.h"

namespace perflab::system {

// An environment variable's value; empty if it is unset.
inline std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Where perflab keeps a user's files.
inline std::filesystem::path UserFolder() { return HomeFolder() / ".perflab"; }

}  // namespace perflab::system
