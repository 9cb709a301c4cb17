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
using Sharing = system::FileLock::Mode;

constexpr const char* kBuiltMarker = "built";
// In a folder of a lineage: the key that it is meant for.
constexpr const char* kKeyFile = "key";
constexpr const char* kLocksFolder = "locks";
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

uint64_t BytesUnder(const fs::path& folder) {
  uint64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator
           file(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && file != end; file.increment(error)) {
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
  while (!lock.TryLock(Sharing::kExclusive)) absl::SleepFor(kLockRetryPause);
  return lock;
}

bool BuildCache::IsUnclaimed(const std::string& name) const {
  const absl::StatusOr<system::FileLock> use = OpenLock(name);
  return use.ok() && use->TryLock(Sharing::kExclusive);
}

absl::Status BuildCache::ClaimFolder(const std::string& key, const std::string& name) {
  ASSIGN_OR_RETURN(system::FileLock use, OpenLock(name));
  ASSIGN_OR_RETURN(system::FileLock entry, OpenLock(name + ".entry"));
  if (!use.TryLock(Sharing::kShared)) return Failure("cannot lock the build folder ", name);
  claims_.try_emplace(key, Claim{name, std::move(use), std::move(entry)});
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
  std::vector<std::string> free = FoldersOf(folder_, lineage);
  std::erase_if(free, [&](const std::string& name) { return !IsUnclaimed(name); });
  std::map<size_t, std::string> by_distance;
  for (const std::string& name : free)
    by_distance.emplace(free.size() == 1 ? 0 : distance(folder_ / name), name);
  // Of one width, so that a path which a build keeps in its files has the same length in each.
  for (int number = 1; by_distance.empty(); ++number) {
    const std::string name = absl::StrFormat("%s-%03d", lineage, number);
    if (!fs::exists(folder_ / name)) by_distance.emplace(0, name);
  }
  RETURN_IF_ERROR(ClaimFolder(key, by_distance.begin()->second));
  return MarkUnbuilt(key);
}

absl::StatusOr<std::shared_ptr<const void>> BuildCache::Enter(
    const std::string& key, const std::function<bool()>& give_up) const {
  const auto claim = claims_.find(key);
  if (claim == claims_.end()) return nullptr;
  while (!claim->second.entry.TryLock(Sharing::kExclusive)) {
    if (give_up()) return absl::CancelledError("the job was taken away");
    absl::SleepFor(kLockRetryPause);
  }
  return std::shared_ptr<const system::FileLock>(&claim->second.entry,
                                                 std::mem_fn(&system::FileLock::Unlock));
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

absl::Status BuildCache::Mark(const std::string& key, const std::string& holds) const {
  const uint64_t bytes = BytesUnder(FolderOf(key));
  if (holds != key) RETURN_IF_ERROR(system::WriteFile(FolderOf(key) / kKeyFile, holds));
  return system::WriteFile(FolderOf(key) / kBuiltMarker, absl::StrCat(bytes));
}

absl::Status BuildCache::MarkBuilt(const std::string& key) const { return Mark(key, key); }

absl::Status BuildCache::MarkFailed(const std::string& key) const {
  return FolderOf(key).filename() == key ? absl::OkStatus() : Mark(key, "");
}

absl::Status BuildCache::MarkUsed(const std::string& key) const {
  ASSIGN_OR_RETURN(const std::string size,
                   system::ReadFile(FolderOf(key) / kBuiltMarker, system::kMiB));
  return system::WriteFile(FolderOf(key) / kBuiltMarker, size);
}

void BuildCache::Trim(CacheLimits limits) const {
  const absl::StatusOr<system::FileLock> lock = LockCache();
  if (!lock.ok()) return;
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> workspaces;
  for (const auto& entry : fs::directory_iterator(folder_, error)) {
    if (entry.path().filename() == kLocksFolder) continue;
    // Without a marker this gives the earliest time there is.
    workspaces.emplace_back(fs::last_write_time(entry.path() / kBuiltMarker, error), entry.path());
  }
  std::ranges::sort(workspaces, std::greater<>());
  uint64_t total = 0;
  for (size_t rank = 0; rank < workspaces.size(); ++rank) {
    const fs::path& workspace = workspaces[rank].second;
    const std::string name = workspace.filename().string();
    uint64_t bytes = 0;
    const bool built = absl::SimpleAtoi(
        system::ReadFile(workspace / kBuiltMarker, system::kMiB).value_or(""), &bytes);
    total += bytes;
    if ((built && rank < limits.builds && total <= limits.bytes) || !IsUnclaimed(name)) continue;
    if (!system::IsLink(workspace)) system::RemoveTree(workspace / kBuiltMarker).IgnoreError();
    for (const fs::path& path :
         {workspace, folder_ / kLocksFolder / name, folder_ / kLocksFolder / (name + ".entry")})
      system::RemoveTree(path).IgnoreError();
  }
}

}  // namespace perflab::agent
