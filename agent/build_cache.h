#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace perflab::agent {

// Workspaces, each a folder named by its key. One counts as built only once it is marked so, which
// makes a build that was interrupted start again from nothing.
class BuildCache {
 public:
  explicit BuildCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Refuses a key that is not hexadecimal.
  absl::StatusOr<std::filesystem::path> PathOf(const std::string& key) const;

  static bool IsBuilt(const std::filesystem::path& workspace);

  // Also counts as its latest use.
  static absl::Status MarkBuilt(const std::filesystem::path& workspace);

  // Removes unfinished workspaces, and all but the `keep` most recently used.
  void Trim(size_t keep) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace perflab::agent
