#include "agent/workspaces/build_cache.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/links.h"

namespace perflab::agent {
namespace {

namespace fs = std::filesystem;
using LockMode = system::FileLock::Mode;

constexpr const char* kBuiltMarker = "built";
// In a folder of a lineage: the key that it is meant for.
constexpr const char* kKeyFile = "key";
constexpr const char* kLocksFolder = "locks";
constexpr const char* kWorkspaceLockSuffix = ".entry";
constexpr absl::Duration kLockRetryPause = absl::Milliseconds(5);

absl::Status CheckKey(const std::string& key) {
  if (!key.empty() && std::ranges::all_of(key, absl::ascii_isxdigit)) return absl::OkStatus();
  return BadInput("the controller sent a workspace name that is not hexadecimal");
}

std::string KeyIn(const fs::path& folder) {
  return system::ReadFile(folder / kKeyFile, system::kMiB).value_or("");
}

std::vector<std::string> FoldersOf(const fs::path& cache, const std::string& lineage) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(cache, ignored)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(lineage + "-")) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

// Names are of one width, so that a path which a build keeps in its files has the same length in
// each folder.
std::string NewFolderName(const fs::path& cache, const std::string& lineage) {
  for (int number = 1;; ++number) {
    std::string name = absl::StrFormat("%s-%03d", lineage, number);
    if (!fs::exists(cache / name)) return name;
  }
}

// The first of the nearest. `names` is not empty.
std::string NearestFolder(const fs::path& cache, const std::vector<std::string>& names,
                          const BuildCache::Distance& distance) {
  if (names.size() == 1) return names.front();
  std::vector<size_t> distances;
  distances.reserve(names.size());
  for (const std::string& name : names) distances.push_back(distance(cache / name));
  return names[static_cast<size_t>(std::ranges::min_element(distances) - distances.begin())];
}

struct CachedWorkspace {
  fs::file_time_type last_used;
  fs::path folder;
};

std::vector<CachedWorkspace> LatestUsedFirst(const fs::path& cache) {
  std::error_code error;
  std::vector<CachedWorkspace> workspaces;
  for (const auto& entry : fs::directory_iterator(cache, error)) {
    if (entry.path().filename() == kLocksFolder) continue;
    // Without a marker this gives the earliest time there is.
    workspaces.push_back({fs::last_write_time(entry.path() / kBuiltMarker, error), entry.path()});
  }
  std::ranges::sort(workspaces, [](const CachedWorkspace& a, const CachedWorkspace& b) {
    return a.last_used != b.last_used ? a.last_used > b.last_used : a.folder > b.folder;
  });
  return workspaces;
}

uint64_t BytesUnder(const fs::path& folder) {
  uint64_t bytes = 0;
  std::error_code error;
  fs::recursive_directory_iterator file(folder, fs::directory_options::skip_permission_denied,
                                        error);
  for (; !error && file != fs::end(file); file.increment(error)) {
    std::error_code ignored;
    if (system::IsLink(file->path())) {
      file.disable_recursion_pending();
    } else if (file->is_regular_file(ignored)) {
      bytes += file->file_size(ignored);
    }
  }
  return bytes;
}

}  // namespace

fs::path BuildCache::FolderOf(const std::string& key) const {
  const auto claim = claims_.find(key);
  return folder_ / (claim == claims_.end() ? key : claim->second.name);
}

absl::StatusOr<fs::path> BuildCache::PathOf(const std::string& key) const {
  RETURN_IF_ERROR(CheckKey(key));
  return FolderOf(key);
}

fs::path BuildCache::StagingFolder(const fs::path& agent) const {
  return folder_ / kLocksFolder / absl::StrCat("staging-", fs::hash_value(agent));
}

absl::StatusOr<system::FileLock> BuildCache::OpenLock(const std::string& name) const {
  RETURN_IF_ERROR(system::MakeFolder(folder_ / kLocksFolder));
  return system::FileLock::Open(folder_ / kLocksFolder / name);
}

absl::StatusOr<system::FileLock> BuildCache::LockCache() const {
  ASSIGN_OR_RETURN(system::FileLock lock, OpenLock("cache"));
  while (!lock.TryLock(LockMode::kExclusive)) absl::SleepFor(kLockRetryPause);
  return lock;
}

bool BuildCache::IsUnclaimed(const std::string& name) const {
  const absl::StatusOr<system::FileLock> claim_lock = OpenLock(name);
  return claim_lock.ok() && claim_lock->TryLock(LockMode::kExclusive);
}

absl::Status BuildCache::ClaimFolder(const std::string& key, const std::string& name) {
  ASSIGN_OR_RETURN(system::FileLock claim_lock, OpenLock(name));
  ASSIGN_OR_RETURN(system::FileLock workspace_lock, OpenLock(name + kWorkspaceLockSuffix));
  if (!claim_lock.TryLock(LockMode::kShared)) return Failure("cannot lock the build folder ", name);
  claims_.try_emplace(key, Claim{name, std::move(claim_lock), std::move(workspace_lock)});
  return absl::OkStatus();
}

absl::StatusOr<bool> BuildCache::FindAndClaim(const std::string& key, const std::string& lineage) {
  if (claims_.contains(key)) return true;
  RETURN_IF_ERROR(CheckKey(key));
  if (lineage.empty()) {
    RETURN_IF_ERROR(ClaimFolder(key, key));
    return true;
  }
  RETURN_IF_ERROR(CheckKey(lineage));
  for (const std::string& name : FoldersOf(folder_, lineage)) {
    if (KeyIn(folder_ / name) != key) continue;
    RETURN_IF_ERROR(ClaimFolder(key, name));
    return true;
  }
  return false;
}

absl::StatusOr<bool> BuildCache::ClaimExisting(const std::string& key, const std::string& lineage) {
  ASSIGN_OR_RETURN(const system::FileLock lock, LockCache());
  return FindAndClaim(key, lineage);
}

absl::Status BuildCache::ClaimNearest(const std::string& key, const std::string& lineage,
                                      const Distance& distance) {
  ASSIGN_OR_RETURN(const system::FileLock lock, LockCache());
  ASSIGN_OR_RETURN(const bool found, FindAndClaim(key, lineage));
  if (found) return absl::OkStatus();
  std::vector<std::string> unclaimed = FoldersOf(folder_, lineage);
  std::erase_if(unclaimed, [&](const std::string& name) { return !IsUnclaimed(name); });
  const std::string chosen = unclaimed.empty() ? NewFolderName(folder_, lineage)
                                               : NearestFolder(folder_, unclaimed, distance);
  RETURN_IF_ERROR(ClaimFolder(key, chosen));
  return MarkUnbuilt(key);
}

absl::StatusOr<std::shared_ptr<const void>> BuildCache::LockWorkspace(
    const std::string& key, const std::function<bool()>& give_up) const {
  const auto claim = claims_.find(key);
  if (claim == claims_.end()) return nullptr;
  const system::FileLock& lock = claim->second.workspace_lock;
  while (!lock.TryLock(LockMode::kExclusive)) {
    if (give_up()) return absl::CancelledError("the job was taken away");
    absl::SleepFor(kLockRetryPause);
  }
  return std::shared_ptr<const system::FileLock>(&lock, std::mem_fn(&system::FileLock::Unlock));
}

bool BuildCache::IsBuilt(const std::string& key) const {
  const fs::path folder = FolderOf(key);
  std::error_code ignored;
  return fs::exists(folder / kBuiltMarker, ignored) &&
         (!fs::exists(folder / kKeyFile, ignored) || KeyIn(folder) == key);
}

absl::Status BuildCache::MarkUnbuilt(const std::string& key) const {
  RETURN_IF_ERROR(system::MakeFolder(FolderOf(key)));
  RETURN_IF_ERROR(system::RemoveTree(FolderOf(key) / kBuiltMarker));
  return system::WriteFile(FolderOf(key) / kKeyFile, key);
}

absl::Status BuildCache::MarkFinished(const std::string& key, const std::string& built_key) const {
  const uint64_t bytes = BytesUnder(FolderOf(key));
  if (built_key != key) RETURN_IF_ERROR(system::WriteFile(FolderOf(key) / kKeyFile, built_key));
  return system::WriteFile(FolderOf(key) / kBuiltMarker, absl::StrCat(bytes));
}

absl::Status BuildCache::MarkBuilt(const std::string& key) const { return MarkFinished(key, key); }

absl::Status BuildCache::MarkFailed(const std::string& key) const {
  // A folder that is named after its key has no lineage, so no later build could start from it.
  if (FolderOf(key).filename() == key) return absl::OkStatus();
  return MarkFinished(key, /*built_key=*/"");
}

absl::Status BuildCache::MarkUsed(const std::string& key) const {
  ASSIGN_OR_RETURN(const std::string size,
                   system::ReadFile(FolderOf(key) / kBuiltMarker, system::kMiB));
  return system::WriteFile(FolderOf(key) / kBuiltMarker, size);
}

void BuildCache::Trim(CacheLimits limits) const {
  const absl::StatusOr<system::FileLock> lock = LockCache();
  if (!lock.ok()) return;
  const std::vector<CachedWorkspace> workspaces = LatestUsedFirst(folder_);
  uint64_t total = 0;
  for (size_t rank = 0; rank < workspaces.size(); ++rank) {
    const fs::path& workspace = workspaces[rank].folder;
    const std::string name = workspace.filename().string();
    uint64_t bytes = 0;
    const bool built = absl::SimpleAtoi(
        system::ReadFile(workspace / kBuiltMarker, system::kMiB).value_or(""), &bytes);
    total += bytes;
    const bool fits = rank < limits.builds && total <= limits.bytes;
    if ((built && fits) || !IsUnclaimed(name)) continue;
    if (!system::IsLink(workspace)) system::RemoveTree(workspace / kBuiltMarker).IgnoreError();
    system::RemoveTree(workspace).IgnoreError();
    system::RemoveTree(folder_ / kLocksFolder / name).IgnoreError();
    system::RemoveTree(folder_ / kLocksFolder / (name + kWorkspaceLockSuffix)).IgnoreError();
  }
}

}  // namespace perflab::agent
