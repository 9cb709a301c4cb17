#include "controller/series/backlog.h"

#include "controller/series/series_layout.h"
#include "controller/store/records.h"

namespace perflab::controller {
namespace {

constexpr int kMostChangesListed = 20'000;

}  // namespace

absl::StatusOr<v1::Backlog> BacklogOf(const Store& store, const std::string& project) {
  RETURN_IF_ERROR(RequireProject(store, project));
  v1::Backlog backlog;
  ASSIGN_OR_RETURN(const auto progress,
                   store.Find<v1::DetectionProgress>(Key(Table::kDetection, project)));
  if (progress) *backlog.mutable_progress() = *progress;
  RETURN_IF_ERROR(store.Scan<v1::PointChange>(
      Key(Table::kPointChange, project), "",
      [&](absl::string_view, v1::PointChange change) -> absl::StatusOr<bool> {
        ASSIGN_OR_RETURN(const bool under_way, IsUnderWay(store, change.job_id()));
        if (under_way) return true;
        backlog.set_more(backlog.changes_size() == kMostChangesListed);
        if (!backlog.more()) *backlog.add_changes() = std::move(change);
        return !backlog.more();
      }));
  return backlog;
}

absl::Status FinishBacklog(Store& store, const std::string& project, const v1::Backlog& done) {
  Batch batch;
  for (const v1::PointChange& change : done.changes())
    batch.Delete(Key(Table::kPointChange, project, change.job_id(), change.launch()));
  batch.Put(Key(Table::kDetection, project), done.progress());
  // If a crash loses it, the same changes are only looked at again.
  return store.WriteUnsynced(std::move(batch));
}

}  // namespace perflab::controller
