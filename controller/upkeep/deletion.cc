#include "controller/upkeep/deletion.h"

#include "common/results/time.h"
#include "controller/store/audit.h"
#include "controller/store/records.h"
#include "perflab/v1/store.pb.h"

namespace perflab::controller {
namespace {

constexpr int kDeletionsInBatch = 1000;

// Ids count up with time, so the first young record ends the search.
template <typename Record>
absl::Status DeleteOlder(Store& store, Table table, absl::Time limit) {
  Batch batch;
  int count = 0;
  RETURN_IF_ERROR(store.Scan<Record>(
      Key(table), "", [&](absl::string_view suffix, const Record& record) -> absl::StatusOr<bool> {
        if (results::FromProto(record.receive_time()) >= limit) return false;
        batch.Delete(absl::StrCat(Key(table), suffix));
        if (++count % kDeletionsInBatch == 0)
          RETURN_IF_ERROR(store.Write(std::exchange(batch, {})));
        return true;
      }));
  return count == 0 ? absl::OkStatus() : store.Write(std::move(batch));
}

// Key by key, since millions of range deletions would slow every read.
absl::Status DeleteRawFiles(const Store& store, const std::string& project, Batch& batch) {
  return store.Scan<v1::Launch>(
      Key(Table::kLaunch, project), "",
      [&](absl::string_view, const v1::Launch& launch) -> absl::StatusOr<bool> {
        const std::string prefix = Key(Table::kRawFile, launch.id());
        RETURN_IF_ERROR(
            store.Scan<v1::RawFile>(prefix, "", [&](absl::string_view suffix, const v1::RawFile&) {
              batch.Delete(absl::StrCat(prefix, suffix));
              return true;
            }));
        return true;
      });
}

absl::Status DeleteRecords(Store& store, const std::string& project, const std::string& actor) {
  Batch batch;
  v1::ListRunsRequest runs;
  runs.set_project(project);
  RETURN_IF_ERROR(ScanRuns(store, runs, "", [&](absl::string_view, const v1::Run& run) {
    batch.Delete(Key(Table::kRun, keys::NewestFirst(run.id())));
    batch.DeleteAll(Key(Table::kJob, run.id()));
    if (run.request().has_inspection()) batch.DeleteAll(Key(Table::kRunFile, run.id()));
    for (const v1::Job& job : run.jobs()) {
      for (const Table table :
           {Table::kAttempt, Table::kListing, Table::kStretch, Table::kStagePlan, Table::kLog})
        batch.DeleteAll(Key(table, job.id()));
    }
    return true;
  }));
  RETURN_IF_ERROR(DeleteRawFiles(store, project, batch));
  RETURN_IF_ERROR(store.Scan<v1::Alert>(Key(Table::kAlert, project), "",
                                        [&](absl::string_view, const v1::Alert& alert) {
                                          batch.Delete(Key(Table::kAlertProject, alert.id()));
                                          return true;
                                        }));
  RETURN_IF_ERROR(store.Scan<v1::Investigation>(
      Key(Table::kInvestigation, project), "",
      [&](absl::string_view, const v1::Investigation& investigation) {
        batch.Delete(Key(Table::kInvestigationProject, investigation.id()));
        return true;
      }));
  for (const Table table :
       {Table::kProject, Table::kRevision, Table::kSubject, Table::kRunByRevision, Table::kLaunch,
        Table::kImported, Table::kSecret, Table::kSubmission, Table::kConfig, Table::kBranch,
        Table::kMute, Table::kHealth, Table::kPullRequest, Table::kAlert, Table::kInvestigation}) {
    batch.DeleteAll(Key(table, project));
  }
  return WriteAudited(store, std::move(batch), actor, "project.delete", project);
}

}  // namespace

absl::Status DeleteExpired(Store& store, const Retention& retention, absl::Time now) {
  RETURN_IF_ERROR(DeleteOlder<v1::LogChunk>(store, Table::kLog, now - retention.logs));
  RETURN_IF_ERROR(DeleteOlder<v1::RawFile>(store, Table::kRunFile, now - retention.raw_files));
  return DeleteOlder<v1::RawFile>(store, Table::kRawFile, now - retention.raw_files);
}

absl::StatusOr<v1::Project> DeleteProject(LabState& lab, const std::string& name,
                                          const std::string& actor) {
  std::unique_lock alone(lab.projects);
  RETURN_IF_ERROR(RequireProject(lab.store, name));
  ASSIGN_OR_RETURN(v1::Project project, lab.store.Get<v1::Project>(Key(Table::kProject, name)));
  RETURN_IF_ERROR(
      lab.dispatcher.WhileIdle(name, [&] { return DeleteRecords(lab.store, name, actor); }));
  lab.launches.Forget(name);
  RETURN_IF_ERROR(lab.dispatcher.noise().Forget(name));
  lab.feed.NoteEverything(name);
  RETURN_IF_ERROR(lab.revisions.MirrorOf(name).Delete());
  alone.unlock();
  RETURN_IF_ERROR(lab.engine->Compact());
  return project;
}

}  // namespace perflab::controller
