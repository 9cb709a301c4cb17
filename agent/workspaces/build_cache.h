#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/system/file_lock.h"

namespace perflab::agent {

struct CacheLimits {
  size_t builds = 0;
  uint64_t bytes = 0;
};

// Workspaces, each in a folder and known by a key. Builds that differ only in their sources share
// a lineage, and take over each other's folders in place, since build tools write their folder's
// path into what they leave. A folder counts as built only once it is marked so.
//
// Several agents may share a cache: a folder that one has claimed is neither taken over nor
// removed. An object is for one thread.
class BuildCache {
 public:
  // How far a folder's files are from those that are wanted.
  using Distance = std::function<size_t(const std::filesystem::path& folder)>;

  explicit BuildCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Refuses a key that is not hexadecimal.
  absl::StatusOr<std::filesystem::path> PathOf(const std::string& key) const;

  // A folder for this agent alone, from which files can be moved into a workspace.
  std::filesystem::path StagingFolder(const std::filesystem::path& agent) const;

  // True if a folder is meant for this key already. It is then claimed.
  absl::StatusOr<bool> ClaimExisting(const std::string& key, const std::string& lineage);

  // Claims the key's own folder, else the lineage's nearest that nobody has claimed, else a new
  // one.
  absl::Status ClaimNearest(const std::string& key, const std::string& lineage,
                            const Distance& distance);

  void ReleaseAll() { claims_.clear(); }

  // Keeps other agents' builds and setup out of the workspace while the result lives.
  absl::StatusOr<std::shared_ptr<const void>> LockWorkspace(
      const std::string& key, const std::function<bool()>& give_up) const;

  bool IsBuilt(const std::string& key) const;
  absl::Status MarkUnbuilt(const std::string& key) const;
  // Both record its size too. After a failure, the folder serves only to start from.
  absl::Status MarkBuilt(const std::string& key) const;
  absl::Status MarkFailed(const std::string& key) const;
  absl::Status MarkUsed(const std::string& key) const;

  // Removes unfinished workspaces, and the least recently used until the rest fit.
  void Trim(CacheLimits limits) const;

 private:
  struct Claim {
    std::string name;
    system::FileLock claim_lock;      // Shared by every agent that has claimed the folder.
    system::FileLock workspace_lock;  // For LockWorkspace.
  };

  std::filesystem::path FolderOf(const std::string& key) const;
  absl::StatusOr<system::FileLock> OpenLock(const std::string& name) const;
  // The three after it need this lock held.
  absl::StatusOr<system::FileLock> LockCache() const;
  absl::StatusOr<bool> FindAndClaim(const std::string& key, const std::string& lineage);
  absl::Status ClaimFolder(const std::string& key, const std::string& name);
  bool IsUnclaimed(const std::string& name) const;
  absl::Status MarkFinished(const std::string& key, const std::string& built_key) const;

  std::filesystem::path folder_;
  std::map<std::string, Claim> claims_;  // By key.
};

}  // namespace perflab::agent
