#include "agent/spool.h"

#include <algorithm>
#include <optional>
#include <set>

#include "absl/strings/numbers.h"
#include "common/rpc/secrets.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/log.h"

namespace perflab::agent {
namespace {

constexpr uint64_t kLargestEntry = 512 * system::kMiB;

// Appended to an entry's bytes, it becomes that entry's checksum.
std::string ChecksumField(absl::string_view bytes) {
  v1::SpoolEntry field;
  field.set_checksum(rpc::Digest(bytes));
  return field.SerializeAsString();
}

// Empty if the bytes are damaged.
std::optional<v1::SpoolEntry> ReadEntry(absl::string_view bytes) {
  v1::SpoolEntry entry;
  if (!entry.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      entry.format_version() == 0)
    return std::nullopt;
  // Format 1 has no checksum.
  if (entry.checksum().empty() && entry.format_version() != kSpoolFormat) return entry;
  const size_t body = bytes.size() - std::min(bytes.size(), ChecksumField("").size());
  if (ChecksumField(bytes.substr(0, body)) != bytes.substr(body)) return std::nullopt;
  entry.clear_checksum();
  return entry;
}

}  // namespace

absl::StatusOr<std::map<uint64_t, v1::SpoolEntry>> FolderSpool::Load() {
  RETURN_IF_ERROR(system::MakeFolder(folder_));
  std::map<uint64_t, v1::SpoolEntry> entries;
  std::set<uint64_t> damaged;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder_)) {
    uint64_t number = 0;
    // Any other name is of a write that a crash cut short.
    if (!absl::SimpleAtoi(file.filename().string(), &number)) {
      RETURN_IF_ERROR(system::RemoveTree(file));
      continue;
    }
    ASSIGN_OR_RETURN(const std::string bytes, system::ReadFile(file, kLargestEntry));
    const std::optional<v1::SpoolEntry> entry = ReadEntry(bytes);
    if (!entry) damaged.insert(number);
    entries[number] = entry.value_or(v1::SpoolEntry());
    if (entry && entry->format_version() > kSpoolFormat) {
      return BadInput(file.string(), " has format ", entry->format_version(),
                      ", and this agent knows only up to ", kSpoolFormat,
                      "; upgrade perflab-agent");
    }
  }
  if (damaged.empty()) return entries;

  // Later reports go too, since one would say that the lost launch's round is done. The damaged one
  // is removed last, in case of a crash meanwhile.
  const uint64_t first_damaged = *damaged.begin();
  system::Log((folder_ / std::to_string(first_damaged)).string(),
              " is damaged, so it and the reports after it are dropped, and measured again");
  while (entries.contains(first_damaged)) {
    const uint64_t last = entries.rbegin()->first;
    RETURN_IF_ERROR(system::RemoveTree(folder_ / std::to_string(last)));
    entries.erase(last);
  }
  return entries;
}

absl::Status FolderSpool::Save(uint64_t number, const v1::SpoolEntry& entry) {
  std::string bytes = entry.SerializeAsString();
  bytes += ChecksumField(bytes);
  return system::WriteFile(folder_ / std::to_string(number), bytes, system::Access::kOwnerOnly);
}

void FolderSpool::Remove(uint64_t number) {
  system::RemoveTree(folder_ / std::to_string(number)).IgnoreError();
}

}  // namespace perflab::agent
