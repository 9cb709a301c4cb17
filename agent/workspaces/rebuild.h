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

  // How many files would have to change. SIZE_MAX if the build would have to start clean.
  size_t Distance() const;

  bool has_earlier_build() const { return earlier_.has_value(); }
  // Set if there is an earlier build, but it cannot be trusted.
  const std::optional<std::string>& why_clean() const { return why_clean_; }
  bool is_incremental() const { return earlier_ && !why_clean_; }
  size_t changes() const { return changes_.size(); }

  // Before the build's commands.
  absl::Status Prepare(bool clean);

  // After them: an edited file that they have overlooked, if there is one.
  std::optional<std::string> OverlookedEdit() const;

  // Writes down the build's sources, which of them it read, and its outputs.

  absl::Status Record() const;

 private:
  void FindChanges();
  absl::Status ReplaceAllFiles();
  absl::Status UpdateChangedFiles() const;

  std::filesystem::path staging_;
  std::filesystem::path workspace_;
  FileTree sources_;
  FileTree present_;
  std::optional<v1::BuildRecord> earlier_;
  std::filesystem::file_time_type earlier_end_;
  SourceChanges changes_;
  std::optional<std::string> why_clean_;
  bool tracks_reads_ = false;
};

}  // namespace perflab::agent
