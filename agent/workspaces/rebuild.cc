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
constexpr std::chrono::milliseconds kJustOverOneSecond(1010);

// The agent's own files, which are the only regular ones at this level, are left out.
std::vector<fs::path> TopLevelTrees(const fs::path& folder) {
  std::vector<fs::path> trees(fs::directory_iterator(folder), {});
  std::erase_if(trees, [](const fs::path& path) { return fs::is_regular_file(path); });
  return trees;
}

absl::Status Move(const fs::path& from, const fs::path& to) {
  RETURN_IF_ERROR(system::RemoveTree(to));
  std::error_code error;
  fs::rename(from, to, error);
  return error ? Failure("cannot write ", to.string(), ": ", error.message()) : absl::OkStatus();
}

// Not on a disk that is mounted with noatime.
bool TracksAccessTimes(const fs::path& folder) {
  const fs::path probe = folder / "probe";
  const bool tracks = system::WriteFile(probe, "x").ok() && ClearAccessTime(probe) &&
                      !WasRead(probe) && system::ReadFile(probe, 1).ok() && WasRead(probe);
  system::RemoveTree(probe).IgnoreError();
  return tracks;
}

}  // namespace

Rebuild::Rebuild(fs::path staging, fs::path workspace)
    : staging_(std::move(staging)), workspace_(std::move(workspace)), sources_(TreeOf(staging_)) {
  const auto record = system::ReadFile(workspace_ / kRecordFile, kLargestRecord);
  v1::BuildRecord earlier;
  if (!record.ok() || !earlier.ParseFromString(*record)) return;
  earlier_ = std::move(earlier);
  std::error_code ignored;
  earlier_end_ = fs::last_write_time(workspace_ / kRecordFile, ignored);
  present_ = TreeOf(workspace_);
  FindChanges();
  if (earlier_end_ > fs::file_time_type::clock::now()) {
    why_clean_ = "the clock has gone back";
  } else {
    why_clean_ = WhyStartClean(changes_, *earlier_);
  }
}

// Against the files themselves, which a build or a launch may have changed.
void Rebuild::FindChanges() {
  const std::set<std::string> before(earlier_->sources().begin(), earlier_->sources().end());
  for (const auto& [path, entry] : sources_) {
    if (IsGitFolder(path)) continue;
    if (!present_.contains(path)) {
      if (entry.kind != Kind::kFolder) changes_.added.push_back(path);
      continue;
    }
    const TreeEntry& present = present_.at(path);
    if (present.kind != entry.kind || present.target != entry.target) {
      changes_.replaced.push_back(path);
    } else if (entry.kind == Kind::kFile &&
               (present != entry || !HaveSameBytes(staging_ / path, workspace_ / path))) {
      std::vector<std::string>& list = before.contains(path) ? changes_.edited : changes_.replaced;
      list.push_back(path);
    }
  }
  std::ranges::copy_if(before, std::back_inserter(changes_.removed),
                       [&](const std::string& path) { return !sources_.contains(path); });
}

size_t Rebuild::Distance() const { return is_incremental() ? changes_.size() : SIZE_MAX; }

absl::Status Rebuild::ReplaceAllFiles() {
  earlier_.reset();
  for (const fs::path& tree : TopLevelTrees(workspace_)) RETURN_IF_ERROR(system::RemoveTree(tree));
  for (const fs::path& tree : TopLevelTrees(staging_))
    RETURN_IF_ERROR(Move(tree, workspace_ / tree.filename()));
  return absl::OkStatus();
}

absl::Status Rebuild::UpdateChangedFiles() const {
  // What setup and launches have left was made from the earlier sources.
  const std::set<std::string> outputs(earlier_->outputs().begin(), earlier_->outputs().end());
  for (const auto& [path, entry] : present_) {
    if (!sources_.contains(path) && !outputs.contains(path))
      RETURN_IF_ERROR(system::RemoveTree(workspace_ / path));
  }
  // An edited file must look newer than the build, and some tools and disks go by whole seconds.
  if (!changes_.edited.empty()) {
    std::this_thread::sleep_until(std::chrono::floor<std::chrono::seconds>(earlier_end_) +
                                  kJustOverOneSecond);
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
  RETURN_IF_ERROR(clean || !is_incremental() ? ReplaceAllFiles() : UpdateChangedFiles());
  tracks_reads_ = TracksAccessTimes(workspace_);
  for (const auto& [path, entry] : sources_) {
    if (tracks_reads_ && entry.kind == Kind::kFile) ClearAccessTime(workspace_ / path);
  }
  return absl::OkStatus();
}

std::optional<std::string> Rebuild::OverlookedEdit() const {
  if (!is_incremental()) return std::nullopt;
  const auto is_newer = [&](const std::string& output) {
    std::error_code ignored;
    return fs::is_regular_file(workspace_ / output, ignored) &&
           fs::last_write_time(workspace_ / output, ignored) > earlier_end_;
  };
  // Without access times, any newer output has to count as a sign that the edits were seen.
  if (!tracks_reads_ && std::ranges::any_of(earlier_->outputs(), is_newer)) return std::nullopt;
  for (const std::string& path : changes_.edited) {
    const bool read_before = std::ranges::binary_search(earlier_->read(), path);
    const bool read_now = tracks_reads_ && WasRead(workspace_ / path);
    if (read_before && !read_now) return path;
  }
  return std::nullopt;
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
