#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace perflab::agent {

struct CacheLimits {
  size_t builds = 0;
  uint64_t bytes = 0;
};

// Workspaces, each a folder named by its key. One counts as built only once it is marked so, which
// makes a build that was interrupted start again from nothing.
class BuildCache {
 public:
  explicit BuildCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Refuses a key that is not hexadecimal.
  absl::StatusOr<std::filesystem::path> PathOf(const std::string& key) const;

  static bool IsBuilt(const std::filesystem::path& workspace);

  // Records its size too.
  static absl::Status MarkBuilt(const std::filesystem::path& workspace);
  static absl::Status MarkUsed(const std::filesystem::path& workspace);

  // Removes unfinished workspaces, and the least recently used until the rest fit.
  void Trim(CacheLimits limits) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace perflab::agent
