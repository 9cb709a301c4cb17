#include "controller/series/series_list.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "controller/series/series_layout.h"
#include "controller/store/records.h"
#include "model/points.h"

namespace perflab::controller {
namespace {

absl::StatusOr<bool> HasEndedSource(const Store& store, const std::string& project,
                                    const std::string& revision) {
  ASSIGN_OR_RETURN(const auto sets,
                   store.All<v1::PointSet>(Key(Table::kPointSet, project, revision)));
  for (const v1::PointSet& set : sets) {
    ASSIGN_OR_RETURN(const bool under_way, IsUnderWay(store, set.job_id()));
    if (!under_way) return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<v1::SeriesList> ListSeries(const Store& store, const MachineRegistry& machines,
                                          const std::string& project,
                                          const SubjectLookup& subject_of) {
  RETURN_IF_ERROR(RequireProject(store, project));
  v1::SeriesList list;
  ASSIGN_OR_RETURN(auto platforms,
                   store.All<v1::PlatformSeries>(Key(Table::kPlatformSeries, project)));
  size_t ids = 0;
  for (v1::PlatformSeries& platform : platforms) {
    ids = std::max(ids, model::SubjectIdLimit(platform));
    platform.set_machine(machines.Get(platform.machine_id()).name());
    *list.add_platforms() = std::move(platform);
  }
  for (uint32_t id = 1; id < ids; ++id) {
    const auto has = [&](const v1::PlatformSeries& one) { return model::HasSubject(one, id); };
    if (std::ranges::none_of(list.platforms(), has)) continue;
    ASSIGN_OR_RETURN(*list.add_subjects(), subject_of(id));
  }
  std::set<std::string> branches;
  RETURN_IF_ERROR(store.Scan<v1::Revision>(
      Key(Table::kRevision, project), "", [&](absl::string_view, const v1::Revision& revision) {
        branches.insert(revision.branches().begin(), revision.branches().end());
        return true;
      }));
  list.mutable_branches()->Assign(branches.begin(), branches.end());
  return list;
}

absl::StatusOr<std::vector<v1::Revision>> MeasuredAmong(const Store& store,
                                                        const std::string& project,
                                                        std::vector<v1::Revision> revisions) {
  absl::flat_hash_set<std::string> measured;
  const std::string prefix = Key(Table::kMeasured, project);
  RETURN_IF_ERROR(store.ScanBytes(prefix, "", [&](absl::string_view key, absl::string_view) {
    measured.emplace(key.substr(prefix.size(), key.size() - prefix.size() - 1));
    return true;
  }));
  // Every job that is under way, and has points, is in the log.
  ASSIGN_OR_RETURN(const auto changes,
                   store.All<v1::PointChange>(Key(Table::kPointChange, project)));
  for (const v1::PointChange& change : changes) {
    if (change.launch() != 0) continue;
    ASSIGN_OR_RETURN(const bool has_points, HasEndedSource(store, project, change.revision()));
    if (!has_points) measured.erase(change.revision());
  }
  std::erase_if(revisions, [&](const v1::Revision& one) { return !measured.contains(one.id()); });
  return revisions;
}

}  // namespace perflab::controller
