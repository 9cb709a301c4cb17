#include "agent/workspaces/rebuild.h"

#include <algorithm>
#include <set>
#include <thread>

#include "agent/machine/platform.h"
#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::agent {
namespace {

namespace fs = std::filesystem;
using Kind = TreeEntry::Kind;

constexpr const char* kRecordFile = "record";
constexpr uint64_t kLargestRecord = 1024 * system::kMiB;

absl::Status Move(const fs::path& from, const fs::path& to) {
  RETURN_IF_ERROR(system::RemoveTree(to));
  std::error_code error;
  fs::rename(from, to, error);
  return error ? Failure("cannot write ", to.string(), ": ", error.message()) : absl::OkStatus();
}

// Not on a disk that is mounted with noatime.
bool TracksAccessTimes(const fs::path& folder) {
  const fs::path probe = folder / "probe";
  const bool sees = system::WriteFile(probe, "x").ok() && ClearAccessTime(probe) && !WasRead(probe) &&
                    system::ReadFile(probe, 1).ok() && WasRead(probe);
  system::RemoveTree(probe).IgnoreError();
  return sees;
}

}  // namespace

Rebuild::Rebuild(fs::path staging, fs::path workspace)
    : staging_(std::move(staging)), workspace_(std::move(workspace)), sources_(TreeOf(staging_)) {
  const auto record = system::ReadFile(workspace_ / kRecordFile, kLargestRecord);
  if (!record.ok() || !earlier_.emplace().ParseFromString(*record)) {
    earlier_.reset();
    return;
  }
  std::error_code ignored;
  earlier_end_ = fs::last_write_time(workspace_ / kRecordFile, ignored);
  present_ = TreeOf(workspace_);
  FindChanges();
  why_clean_ = earlier_end_ > fs::file_time_type::clock::now() ? "the clock has gone back"
                                                               : WhyStartClean(changes_, *earlier_);
}

// Against the files themselves, which a build or a launch may have changed.
void Rebuild::FindChanges() {
  const std::set<std::string> before(earlier_->sources().begin(), earlier_->sources().end());
  for (const auto& [path, entry] : sources_) {
    const auto found = present_.find(path);
    if (IsGitFolder(path)) continue;
    if (found == present_.end()) {
      if (entry.kind != Kind::kFolder) changes_.added.push_back(path);
    } else if (found->second.kind != entry.kind || found->second.target != entry.target) {
      changes_.replaced.push_back(path);
    } else if (entry.kind == Kind::kFile &&
               (found->second != entry || !HaveSameBytes(staging_ / path, workspace_ / path))) {
      (before.contains(path) ? changes_.edited : changes_.replaced).push_back(path);
    }
  }
  std::ranges::copy_if(before, std::back_inserter(changes_.removed),
                       [&](const std::string& path) { return !sources_.contains(path); });
}

size_t Rebuild::Distance() const { return is_incremental() ? changes_.size() : SIZE_MAX; }

absl::Status Rebuild::Replace() {
  earlier_.reset();
  for (const fs::path& folder : {workspace_, staging_}) {
    for (const fs::path& part : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
      if (fs::is_regular_file(part)) continue;
      RETURN_IF_ERROR(folder == workspace_ ? system::RemoveTree(part)
                                           : Move(part, workspace_ / part.filename()));
    }
  }
  return absl::OkStatus();
}

absl::Status Rebuild::Update() const {
  // What setup and launches have left was made from the earlier sources.
  const std::set<std::string> outputs(earlier_->outputs().begin(), earlier_->outputs().end());
  for (const auto& [path, entry] : present_) {
    if (!sources_.contains(path) && !outputs.contains(path))
      RETURN_IF_ERROR(system::RemoveTree(workspace_ / path));
  }
  // Some tools and disks go by whole seconds.
  if (!changes_.edited.empty()) {
    std::this_thread::sleep_until(std::chrono::floor<std::chrono::seconds>(earlier_end_) +
                                  std::chrono::milliseconds(1010));
  }
  for (const auto& [path, entry] : sources_) {
    const bool edited = std::ranges::binary_search(changes_.edited, path);
    if (present_.contains(path) && !edited && !IsGitFolder(path)) continue;
    std::error_code error;
    // It may have come with its folder.
    if (fs::exists(fs::symlink_status(staging_ / path, error)))
      RETURN_IF_ERROR(Move(staging_ / path, workspace_ / path));
    if (entry.kind != Kind::kFile) continue;
    fs::last_write_time(workspace_ / path, fs::file_time_type::clock::now(), error);
    if (error) return Failure("cannot write ", path, ": ", error.message());
  }
  return absl::OkStatus();
}

absl::Status Rebuild::Prepare(bool clean) {
  // A build that is cut short leaves nothing to go by.
  RETURN_IF_ERROR(system::RemoveTree(workspace_ / kRecordFile));
  RETURN_IF_ERROR(clean || !is_incremental() ? Replace() : Update());
  tracks_reads_ = TracksAccessTimes(workspace_);
  for (const auto& [path, entry] : sources_) {
    if (tracks_reads_ && entry.kind == Kind::kFile) ClearAccessTime(workspace_ / path);
  }
  return absl::OkStatus();
}

std::string Rebuild::OverlookedEdit() const {
  if (!is_incremental()) return "";
  const auto is_newer = [&](const std::string& output) {
    std::error_code ignored;
    return fs::is_regular_file(workspace_ / output, ignored) &&
           fs::last_write_time(workspace_ / output, ignored) > earlier_end_;
  };
  const bool wrote = tracks_reads_ || std::ranges::any_of(earlier_->outputs(), is_newer);
  for (const std::string& path : changes_.edited) {
    if (std::ranges::binary_search(earlier_->read(), path) &&
        !(tracks_reads_ ? WasRead(workspace_ / path) : wrote))
      return path;
  }
  return "";
}

absl::Status Rebuild::Record() const {
  v1::BuildRecord record;
  for (const auto& [path, entry] : sources_) {
    record.add_sources(path);
    if (entry.kind != Kind::kFile) continue;
    if (!tracks_reads_ || WasRead(workspace_ / path) ||
        (earlier_ && std::ranges::binary_search(earlier_->read(), path)))
      record.add_read(path);
  }
  for (const auto& [path, entry] : TreeOf(workspace_)) {
    if (!sources_.contains(path)) record.add_outputs(path);
  }
  return system::WriteFile(workspace_ / kRecordFile, record.SerializeAsString());
}

}  // namespace perflab::agent
