#pragma once

#include "cli/server/in_process_lab.h"
#include "common/system/files.h"
#include "common/system/file_lock.h"

namespace perflab::cli {

// A silent lab for one `run --local`. Only builds and known noise outlast it.
class LocalLab {
 public:
  static absl::StatusOr<std::unique_ptr<LocalLab>> Start();
  ~LocalLab();

  // Carries out investigations from now on.
  void StartTracking() { lab_->StartTracking(); }

  v1::Connection connection() const { return lab_->local_connection(); }

 private:
  LocalLab() = default;

  absl::Status ChooseFolder();

  std::optional<system::FileLock> claim_;
  std::optional<system::TempFolder> temporary_;
  std::filesystem::path folder_;
  std::filesystem::path lasting_;
  std::unique_ptr<WholeLab> lab_;
};

}  // namespace perflab::cli
