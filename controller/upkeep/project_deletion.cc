#include "controller/upkeep/project_deletion.h"

#include "controller/store/audit.h"
#include "controller/store/records.h"
#include "perflab/v1/store.pb.h"

namespace perflab::controller {
namespace {

constexpr size_t kDeletionsInBatch = 1000;

// Removes a deleted project's records a little at a time, so that the lab goes on meanwhile. What
// leads to other records goes last, and so it can start again after a crash.
class ProjectEraser {
 public:
  ProjectEraser(LabState& lab, std::string project) : lab_(lab), project_(std::move(project)) {}

  absl::Status Run() {
    RETURN_IF_ERROR(EraseEach<v1::RunId>(Table::kRunByRevision, &ProjectEraser::AddRun, ""));
    // From here on, no late report finds its job.
    RETURN_IF_ERROR(EraseEach<v1::Launch>(Table::kLaunch, &ProjectEraser::AddRawFiles));
    RETURN_IF_ERROR(EraseEach<v1::Alert>(Table::kAlert, &ProjectEraser::AddAlert));
    RETURN_IF_ERROR(
        EraseEach<v1::Investigation>(Table::kInvestigation, &ProjectEraser::AddInvestigation));
    RETURN_IF_ERROR(lab_.dispatcher.noise().Forget(project_));
    RETURN_IF_ERROR(lab_.revisions.MirrorOf(project_).Delete());
    for (const Table table : keys::kProjectTables) batch_.DeleteAll(Key(table, project_));
    batch_.Delete(Key(Table::kDeletion, project_));
    RETURN_IF_ERROR(Flush());
    lab_.launches.Forget(project_);
    return absl::OkStatus();
  }

 private:
  template <typename Record, typename... Parts>
  absl::Status EraseEach(Table table, absl::Status (ProjectEraser::*add)(const Record&),
                         const Parts&... parts) {
    RETURN_IF_ERROR(lab_.store.Scan<Record>(
        Key(table, project_, parts...), "",
        [&](absl::string_view, const Record& record) -> absl::StatusOr<bool> {
          RETURN_IF_ERROR((this->*add)(record));
          if (batch_.size() >= kDeletionsInBatch) RETURN_IF_ERROR(Flush());
          return true;
        }));
    return Flush();
  }

  // Between reports, since one that is being stored would bring its attempt back.
  absl::Status Flush() {
    RETURN_IF_ERROR(lab_.dispatcher.WhileIdle(
        project_, [&] { return lab_.store.WriteUnsynced(std::exchange(batch_, {})); }));
    return lab_.store.Sync();
  }

  absl::Status AddRun(const v1::RunId& id) {
    ASSIGN_OR_RETURN(const std::optional<v1::Run> run, FindRun(lab_.store, id.id()));
    if (!run) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto jobs, lab_.store.All<v1::Job>(Key(Table::kJob, id.id())));
    batch_.Delete(Key(Table::kRun, keys::NewestFirst(run->id())));
    batch_.DeleteAll(Key(Table::kJob, run->id()));
    if (run->request().has_inspection()) batch_.DeleteAll(Key(Table::kRunFile, run->id()));
    for (const v1::Job& job : jobs) {
      for (const Table table :
           {Table::kAttempt, Table::kListing, Table::kStretch, Table::kStagePlan, Table::kLog})
        batch_.DeleteAll(Key(table, job.id()));
    }
    return absl::OkStatus();
  }

  // Key by key, since millions of range deletions would slow every read.
  absl::Status AddRawFiles(const v1::Launch& launch) {
    return lab_.store.ScanBytes(Key(Table::kRawFile, launch.id()), "",
                                [&](absl::string_view key, absl::string_view) {
                                  batch_.Delete(std::string(key));
                                  return true;
                                });
  }

  absl::Status AddAlert(const v1::Alert& alert) {
    batch_.Delete(Key(Table::kAlertProject, alert.id()));
    return absl::OkStatus();
  }

  absl::Status AddInvestigation(const v1::Investigation& investigation) {
    batch_.Delete(Key(Table::kInvestigationProject, investigation.id()));
    return absl::OkStatus();
  }

  LabState& lab_;
  const std::string project_;
  Batch batch_;
};

// In one small write, after which nobody sees the project or adds to it.
absl::StatusOr<v1::Project> MarkDeleted(LabState& lab, const std::string& name,
                                        const std::string& actor) {
  ASSIGN_OR_RETURN(const auto begun, lab.store.Find<v1::Project>(Key(Table::kDeletion, name)));
  if (begun) return *begun;
  RETURN_IF_ERROR(RequireProject(lab.store, name));
  ASSIGN_OR_RETURN(v1::Project project, lab.store.Get<v1::Project>(Key(Table::kProject, name)));
  Batch batch;
  batch.Put(Key(Table::kDeletion, name), project);
  batch.Delete(Key(Table::kProject, name));
  batch.DeleteAll(Key(Table::kBranch, name));
  RETURN_IF_ERROR(lab.dispatcher.WhileIdle(name, [&] {
    return WriteAudited(lab.store, std::move(batch), actor, "project.delete", name);
  }));
  return project;
}

}  // namespace

absl::StatusOr<v1::Project> DeleteProject(LabState& lab, const std::string& name,
                                          const std::string& actor) {
  // Before any fetch is interrupted for a deletion that would be refused.
  RETURN_IF_ERROR(lab.dispatcher.WhileIdle(name, absl::OkStatus));
  std::unique_lock alone(lab.projects[name].existence, std::defer_lock);
  {
    // A fetch from a remote that does not answer would hold the lock until its deadline.
    const Mirror::Interruption interruption(lab.revisions.MirrorOf(name));
    alone.lock();
  }
  ASSIGN_OR_RETURN(v1::Project project, MarkDeleted(lab, name, actor));
  lab.feed.NoteEverything(name);
  RETURN_IF_ERROR(ProjectEraser(lab, name).Run());
  alone.unlock();
  RETURN_IF_ERROR(lab.engine->Compact());
  return project;
}

absl::Status FinishDeletions(LabState& lab) {
  ASSIGN_OR_RETURN(const auto begun, lab.store.All<v1::Project>(Key(Table::kDeletion)));
  for (const v1::Project& project : begun)
    RETURN_IF_ERROR(ProjectEraser(lab, project.name()).Run());
  return absl::OkStatus();
}

}  // namespace perflab::controller
