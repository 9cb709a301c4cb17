#include "agent/spool.h"

#include "absl/strings/numbers.h"
#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::agent {

absl::StatusOr<std::map<uint64_t, v1::SpoolEntry>> FolderSpool::Load() {
  RETURN_IF_ERROR(system::MakeFolder(folder_));
  std::map<uint64_t, v1::SpoolEntry> entries;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder_)) {
    uint64_t number = 0;
    // Any other name is of a write that a crash cut short.
    if (!absl::SimpleAtoi(file.filename().string(), &number)) {
      RETURN_IF_ERROR(system::RemoveTree(file));
      continue;
    }
    ASSIGN_OR_RETURN(const std::string bytes, system::ReadFile(file, 512 * system::kMiB));
    v1::SpoolEntry& entry = entries[number];
    if (!entry.ParseFromString(bytes) || entry.format_version() == 0) {
      return BadInput(file.string(),
                      " is damaged; empty that folder, and its job will be measured again");
    }
    if (entry.format_version() > kSpoolFormat) {
      return BadInput(file.string(), " has format ", entry.format_version(),
                      ", and this agent knows only up to ", kSpoolFormat,
                      "; upgrade perflab-agent");
    }
  }
  return entries;
}

absl::Status FolderSpool::Save(uint64_t number, const v1::SpoolEntry& entry) {
  return system::WriteFile(folder_ / std::to_string(number), entry.SerializeAsString(),
                           system::Access::kOwnerOnly);
}

void FolderSpool::Remove(uint64_t number) {
  system::RemoveTree(folder_ / std::to_string(number)).IgnoreError();
}

}  // namespace perflab::agent
