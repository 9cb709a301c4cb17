#include "controller/upkeep/backup.h"

#include <unistd.h>
#include <map>
#include <set>

#include "absl/time/clock.h"
#include "common/system/file_lock.h"
#include "common/system/files.h"
#include "controller/store/audit.h"
#include "controller/upkeep/lab_check.h"

namespace perflab::controller {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLocalIdentity = "agent/identity.json";

bool IsNewOrEmpty(const fs::path& folder) {
  return !fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder));
}

absl::Status CopySecrets(const fs::path& from, const fs::path& to) {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(from / "secrets"))
    files.push_back("secrets" / file.filename());
  // The store knows the local agent of `up` by this token, and would refuse another of its name.
  if (fs::exists(from / kLocalIdentity)) files.emplace_back(kLocalIdentity);
  for (const fs::path& file : files) {
    RETURN_IF_ERROR(system::MakeFolder((to / file).parent_path()));
    ASSIGN_OR_RETURN(const std::string bytes, system::ReadFile(from / file, system::kMiB));
    RETURN_IF_ERROR(system::WriteFile(to / file, bytes, system::Access::kOwnerOnly));
  }
  return absl::OkStatus();
}

// A damaged mirror is not copied, since all the folder's backups share one copy.
absl::Status BackUpMirror(Mirror& mirror, const fs::path& folder,
                          const std::set<std::string>& needed_commits) {
  RETURN_IF_ERROR(
      WithContext("it is damaged, so any earlier copy was left as it is", mirror.Check({})));
  RETURN_IF_ERROR(mirror.CopyInto(folder));
  return Mirror(folder / mirror.git().directory().filename()).Check(needed_commits);
}

absl::Status RestoreInto(const fs::path& backups, uint32_t id, const fs::path& data) {
  RETURN_IF_ERROR(RocksEngine::Restore(backups / "store-backups", id, data / "store"));
  RETURN_IF_ERROR(CopySecrets(backups, data));
  if (fs::exists(backups / "mirrors"))
    fs::copy(backups / "mirrors", data / "mirrors", fs::copy_options::recursive);
  if (fs::exists(backups / "port")) fs::copy(backups / "port", data / "port");
  ASSIGN_OR_RETURN(const std::unique_ptr<RocksEngine> engine, RocksEngine::Open(data / "store"));
  Store store(*engine);
  return StartEpoch(store, "lab.restore", backups.string());
}

}  // namespace

absl::Status StartEpoch(Store& store, const std::string& action, const std::string& detail) {
  Batch batch;
  // Not a count, which two restores of one backup would share.
  batch.PutBytes(Key(Table::kCounter, kEpoch), absl::StrCat(absl::ToUnixMicros(absl::Now())));
  return WriteAudited(store, std::move(batch), kControllerActor, action, detail);
}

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
  ASSIGN_OR_RETURN(const system::FileLock folder_lock, system::ClaimDataFolder(folder));
  ASSIGN_OR_RETURN(auto projects, lab.store.All<v1::Project>(Key(Table::kProject)));
  std::vector<std::shared_lock<std::shared_mutex>> no_deletions;
  no_deletions.reserve(projects.size());
  for (const v1::Project& project : projects)
    no_deletions.push_back(lab.LockAgainstDeletion(project.name()));
  RETURN_IF_ERROR(CopySecrets(lab.data, folder));
  fs::copy(lab.data / "port", folder / "port", fs::copy_options::overwrite_existing);
  ASSIGN_OR_RETURN(v1::Backup backup, lab.engine->Backup(folder / "store-backups", request.keep()));
  // After the store, so that they hold every commit that it names.
  ASSIGN_OR_RETURN(projects, lab.store.All<v1::Project>(Key(Table::kProject)));
  ASSIGN_OR_RETURN(auto commits, NeededCommits(lab.store));
  std::string problems;
  for (const v1::Project& project : projects) {
    const std::string& name = project.name();
    const absl::Status copied =
        BackUpMirror(lab.revisions.MirrorOf(name), folder / "mirrors", commits[name]);
    if (!copied.ok()) absl::StrAppend(&problems, "\nthe mirror of ", name, ": ", copied.message());
  }
  const system::Descriptor opened = system::Descriptor::Open(folder, system::OpenMode::kRead);
  if (syncfs(opened.get()) != 0)
    return Failure("cannot sync ", folder.string(), ": ", system::ErrnoText());
  RETURN_IF_ERROR(WriteAudited(lab.store, {}, actor, "lab.backup",
                               absl::StrCat("backup ", backup.id(), " in ", folder.string())));
  if (problems.empty()) return backup;
  return Failure("backup ", backup.id(),
                 " has all results and alerts, but not all commits:", problems);
}

absl::Status RestoreLab(const fs::path& backups, uint32_t id, const fs::path& data) {
  if (!fs::exists(backups / "store-backups")) {
    return NotFound(backups.string(),
                    " holds no backup; give the folder that `perflab backup` wrote");
  }
  if (!IsNewOrEmpty(data))
    return BadInput(data.string(), " is not empty; move it away, or give another --data");
  ASSIGN_OR_RETURN(const system::FileLock folder_lock, system::ClaimDataFolder(data));
  const fs::path unfinished = data / kUnfinishedRestore;
  RETURN_IF_ERROR(system::WriteFile(unfinished, ""));
  absl::Status restored = RestoreInto(backups, id, data);
  if (restored.ok()) return system::RemoveTree(unfinished);
  // The folder was empty before, and must be so for another try.
  for (const fs::path& made : fs::directory_iterator(data)) system::RemoveTree(made).IgnoreError();
  return restored;
}

}  // namespace perflab::controller
