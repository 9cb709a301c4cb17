#include "agent/build_cache.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/links.h"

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
  uint64_t bytes = 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator
           file(workspace, std::filesystem::directory_options::skip_permission_denied, error),
       end;
       !error && file != end; file.increment(error)) {
    std::error_code ignored;
    if (system::IsLink(file->path())) {
      file.disable_recursion_pending();
    } else if (file->is_regular_file(ignored)) {
      bytes += file->file_size(ignored);
    }
  }
  return system::WriteFile(workspace / kBuiltMarker, absl::StrCat(bytes));
}

absl::Status BuildCache::MarkUsed(const std::filesystem::path& workspace) {
  ASSIGN_OR_RETURN(const std::string size,
                   system::ReadFile(workspace / kBuiltMarker, system::kMiB));
  return system::WriteFile(workspace / kBuiltMarker, size);
}

void BuildCache::Trim(CacheLimits limits) const {
  std::error_code error;
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> workspaces;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    // Without a marker this gives the earliest time there is.
    workspaces.emplace_back(std::filesystem::last_write_time(entry.path() / kBuiltMarker, error),
                            entry.path());
  }
  std::ranges::sort(workspaces, std::greater<>());
  uint64_t total = 0;
  for (size_t rank = 0; rank < workspaces.size(); ++rank) {
    const std::filesystem::path& workspace = workspaces[rank].second;
    uint64_t bytes = 0;
    const bool built = absl::SimpleAtoi(
        system::ReadFile(workspace / kBuiltMarker, system::kMiB).value_or(""), &bytes);
    total += bytes;
    if (built && rank < limits.builds && total <= limits.bytes) continue;
    if (!system::IsLink(workspace)) system::RemoveTree(workspace / kBuiltMarker).IgnoreError();
    system::RemoveTree(workspace).IgnoreError();
  }
}

}  // namespace perflab::agent
