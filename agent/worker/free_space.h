#pragma once

#include <cstdint>
#include <filesystem>
#include <system_error>

#include "common/system/files.h"

namespace perflab::agent {

inline bool IsDiskFull(const std::filesystem::path& folder) {
  constexpr uint64_t kLeastFreeSpace = 64 * system::kMiB;
  std::error_code ignored;
  return std::filesystem::space(folder, ignored).available < kLeastFreeSpace;
}

}  // namespace perflab::agent
