#include "controller/upkeep/salvage.h"

#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/system/file_lock.h"
#include "common/system/files.h"
#include "controller/upkeep/backup.h"

namespace perflab::controller {
namespace {

absl::Status CopyLogs(const std::filesystem::path& store, const std::filesystem::path& to) {
  RETURN_IF_ERROR(system::MakeFolder(to));
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(store)) {
    std::error_code error;
    if (file.extension() == ".log") std::filesystem::copy_file(file, to / file.filename(), error);
    if (error) return Failure("cannot copy ", file.string(), ": ", error.message());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> LastAction(const Store& store) {
  std::string last = "nothing";
  RETURN_IF_ERROR(store.Scan<v1::AuditEntry>(
      Key(Table::kAudit), "", [&](absl::string_view, const v1::AuditEntry& entry) {
        last = absl::StrCat(
            entry.action(), " at ",
            absl::FormatTime("%FT%TZ", protocol::FromProto(entry.time()), absl::UTCTimeZone()),
            " (", entry.detail(), ")");
        return false;
      }));
  return last;
}

}  // namespace

absl::StatusOr<std::string> SalvageLab(const std::filesystem::path& data) {
  const std::filesystem::path folder = data / "store";
  if (!std::filesystem::exists(folder / "CURRENT"))
    return NotFound(data.string(), " holds no store that can be salvaged; give a lab's --data");
  ASSIGN_OR_RETURN(const system::FileLock folder_lock, system::ClaimDataFolder(data));
  if (!RocksEngine::IsDamaged(folder)) {
    RETURN_IF_ERROR(RocksEngine::Open(folder).status());
    return "The store's log is whole, and nothing was dropped.";
  }

  const std::filesystem::path kept =
      data / absl::FormatTime("damaged-log-%Y%m%d-%H%M%S", absl::Now(), absl::UTCTimeZone());
  RETURN_IF_ERROR(CopyLogs(folder, kept));
  const auto engine = RocksEngine::Open(folder, {.salvage = true});
  if (!engine.ok()) {
    system::RemoveTree(kept).IgnoreError();
    return Failure(engine.status().message(),
                   "; that is beyond salvage, so bring back a backup with `perflab restore`");
  }
  Store store(**engine);
  ASSIGN_OR_RETURN(const std::string last, LastAction(store));
  RETURN_IF_ERROR(StartEpoch(store, "lab.salvage", kept.string()));
  return absl::StrCat(
      "Salvaged. The last action that the store keeps is ", last,
      ". Repeat the imports and revocations that came after it. The damaged log is in ",
      kept.string(), ".");
}

}  // namespace perflab::controller
