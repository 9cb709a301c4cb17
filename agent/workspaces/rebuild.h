#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "agent/workspaces/file_tree.h"
#include "agent/workspaces/rebuild_rules.h"

namespace perflab::agent {

// Puts sources into a workspace, over an earlier build where that is safe, and keeps the record
// that the next one goes by.
class Rebuild {
 public:
  // `staging` has the sources. They are moved away.
  Rebuild(std::filesystem::path staging, std::filesystem::path workspace);

  // How many files would have to change, or more than any where nothing could be kept.
  size_t Distance() const;

  bool has_earlier_build() const { return earlier_.has_value(); }
  const std::string& why_clean() const { return why_clean_; }
  bool is_incremental() const { return earlier_ && why_clean_.empty(); }
  size_t changes() const { return changes_.size(); }

  // Before the build's commands.
  absl::Status Prepare(bool clean);

  // After them: an edited file that they have overlooked, or nothing.
  std::string OverlookedEdit() const;

  absl::Status Record() const;

 private:
  void FindChanges();
  absl::Status Replace();
  absl::Status Update() const;

  std::filesystem::path staging_;
  std::filesystem::path workspace_;
  FileTree sources_;
  FileTree present_;
  std::optional<v1::BuildRecord> earlier_;
  std::filesystem::file_time_type earlier_end_;
  SourceChanges changes_;
  std::string why_clean_;
  bool tracks_reads_ = false;
};

}  // namespace perflab::agent
