// A backup folder holds RocksDB's backups of the store, and one copy of the mirrors and secrets.
#pragma once

#include "controller/lab/lab_state.h"

namespace perflab::controller {

// In a data folder until its restore is whole.
constexpr const char* kUnfinishedRestore = "restoring";

absl::StatusOr<v1::Backup> BackUp(LabState& lab, const v1::CreateBackupRequest& request,
                                  const std::string& actor);

// Makes `data`, which must be new or empty, a lab as it was at a backup: the newest if `id` is 0.
absl::Status RestoreLab(const std::filesystem::path& backups, uint32_t id,
                        const std::filesystem::path& data);

// For a store that has gone back in time, so that no lease from before is taken for a new job's.
absl::Status StartEpoch(Store& store, const std::string& action, const std::string& detail);

}  // namespace perflab::controller
