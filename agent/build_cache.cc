#include "agent/build_cache.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::agent {
namespace {

constexpr const char* kBuiltMarker = "built";

}  // namespace

absl::StatusOr<std::filesystem::path> BuildCache::PathOf(const std::string& key) const {
  if (key.empty() || !std::ranges::all_of(key, absl::ascii_isxdigit)) {
    return BadInput("the controller sent a workspace name that is not hexadecimal");
  }
  return folder_ / key;
}

bool BuildCache::IsBuilt(const std::filesystem::path& workspace) {
  std::error_code ignored;
  return std::filesystem::exists(workspace / kBuiltMarker, ignored);
}

absl::Status BuildCache::MarkBuilt(const std::filesystem::path& workspace) {
  return system::WriteFile(workspace / kBuiltMarker, "");
}

void BuildCache::Trim(size_t keep) const {
  std::error_code error;
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> workspaces;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    // Without a marker this gives the earliest time there is.
    workspaces.emplace_back(std::filesystem::last_write_time(entry.path() / kBuiltMarker, error),
                            entry.path());
  }
  std::ranges::sort(workspaces, std::greater<>());
  for (size_t rank = 0; rank < workspaces.size(); ++rank) {
    const std::filesystem::path& workspace = workspaces[rank].second;
    if (rank < keep && IsBuilt(workspace)) continue;
    std::filesystem::remove(workspace / kBuiltMarker, error);
    system::RemoveTree(workspace).IgnoreError();
  }
}

}  // namespace perflab::agent
