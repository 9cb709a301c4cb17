#include "controller/upkeep/backup.h"

#include <unistd.h>
#include "absl/time/clock.h"
#include "common/system/files.h"
#include "common/system/lock.h"
#include "controller/store/audit.h"
#include "controller/upkeep/check.h"

namespace perflab::controller {
namespace {

namespace fs = std::filesystem;

bool IsNewOrEmpty(const fs::path& folder) {
  return !fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder));
}

absl::Status CopySecrets(const fs::path& from, const fs::path& to) {
  RETURN_IF_ERROR(system::MakeFolder(to / "secrets"));
  for (const fs::path& file : fs::directory_iterator(from / "secrets")) {
    ASSIGN_OR_RETURN(const std::string bytes, system::ReadFile(file, system::kMiB));
    RETURN_IF_ERROR(
        system::WriteFile(to / "secrets" / file.filename(), bytes, system::Access::kOwnerOnly));
  }
  return absl::OkStatus();
}

absl::Status RestoreInto(const fs::path& backups, uint32_t id, const fs::path& data) {
  RETURN_IF_ERROR(RocksEngine::Restore(backups / "store-backups", id, data / "store"));
  RETURN_IF_ERROR(CopySecrets(backups, data));
  if (fs::exists(backups / "mirrors"))
    fs::copy(backups / "mirrors", data / "mirrors", fs::copy_options::recursive);
  if (fs::exists(backups / "port")) fs::copy(backups / "port", data / "port");
  ASSIGN_OR_RETURN(const std::unique_ptr<RocksEngine> engine, RocksEngine::Open(data / "store"));
  Store store(*engine);
  Batch batch;
  // Not a count, which two restores of one backup would share.
  batch.PutBytes(Key(Table::kCounter, kEpoch), absl::StrCat(absl::ToUnixMicros(absl::Now())));
  return WriteAudited(store, std::move(batch), kControllerActor, "lab.restore", backups.string());
}

}  // namespace

absl::StatusOr<v1::Backup> BackUp(LabState& lab, const v1::CreateBackupRequest& request,
                                  const std::string& actor) {
  const fs::path folder = request.folder();
  const bool own = system::ReadFile(folder / "secrets/authority.pem", system::kMiB).value_or("") ==
                   lab.credentials.certificates.authority;
  const bool inside =
      (fs::weakly_canonical(folder) / "").string().starts_with((lab.data / "").string());
  if (!folder.is_absolute() || inside || fs::exists(folder / "store") ||
      !(own || IsNewOrEmpty(folder))) {
    return BadInput("cannot back up to ", folder.string(),
                    "; give the absolute path of a new or empty folder on ",
                    "the controller's host outside its --data, or of one with this lab's backups");
  }
  ASSIGN_OR_RETURN(const system::FileLock claim, system::ClaimDataFolder(folder));
  const std::shared_lock projects_stay(lab.projects);
  RETURN_IF_ERROR(CopySecrets(lab.data, folder));
  fs::copy(lab.data / "port", folder / "port", fs::copy_options::overwrite_existing);
  ASSIGN_OR_RETURN(v1::Backup backup, lab.engine->Backup(folder / "store-backups", request.keep()));
  // After the store, so that they hold every commit that it names.
  ASSIGN_OR_RETURN(const auto projects, lab.store.All<v1::Project>(Key(Table::kProject)));
  for (const v1::Project& project : projects) {
    RETURN_IF_ERROR(lab.revisions.MirrorOf(project.name()).CopyInto(folder / "mirrors"));
  }
  const system::Descriptor opened = system::Descriptor::Open(folder, system::Opening::kRead);
  if (syncfs(opened.get()) != 0)
    return Failure("cannot sync ", folder.string(), ": ", system::ErrnoText());
  RETURN_IF_ERROR(WriteAudited(lab.store, {}, actor, "lab.backup",
                               absl::StrCat("backup ", backup.id(), " in ", folder.string())));
  return backup;
}

absl::Status RestoreLab(const fs::path& backups, uint32_t id, const fs::path& data) {
  if (!fs::exists(backups / "store-backups")) {
    return NotFound(backups.string(),
                    " holds no backup; give the folder that `perflab backup` wrote");
  }
  if (!IsNewOrEmpty(data))
    return BadInput(data.string(), " is not empty; move it away, or give another --data");
  ASSIGN_OR_RETURN(const system::FileLock claim, system::ClaimDataFolder(data));
  const fs::path unfinished = data / kUnfinishedRestore;
  RETURN_IF_ERROR(system::WriteFile(unfinished, ""));
  absl::Status restored = RestoreInto(backups, id, data);
  if (restored.ok()) return system::RemoveTree(unfinished);
  // The folder was empty before, and must be so for another try.
  for (const fs::path& made : fs::directory_iterator(data)) system::RemoveTree(made).IgnoreError();
  return restored;
}

absl::StatusOr<v1::CheckResponse> CheckLab(LabState& lab) {
  const std::unique_ptr<Engine> snapshot = lab.engine->Snapshot();
  v1::CheckResponse found = CheckRecords(Store(*snapshot));
  const auto note = [&](const absl::Status& status) {
    if (!status.ok()) found.add_problems(std::string(status.message()));
  };
  note(lab.engine->VerifyChecksums());
  for (const v1::Project& project :
       lab.store.All<v1::Project>(Key(Table::kProject)).value_or(std::vector<v1::Project>())) {
    note(At("the mirror of " + project.name(), lab.revisions.MirrorOf(project.name()).Check()));
  }
  return found;
}

}  // namespace perflab::controller
