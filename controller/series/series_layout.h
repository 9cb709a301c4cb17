// What the series store's writer and readers share. docs/reference/storage.md gives the layout's
// reasons.
#pragma once

#include "controller/store/store.h"
#include "perflab/v1/series.pb.h"

namespace perflab::controller {

// Subjects with neighbouring ids share a record. Changing this needs a new store format.
constexpr uint32_t kSubjectsInBlock = 32;

inline bool BelongsInSeries(const v1::Launch& launch) {
  return launch.purpose() == v1::PURPOSE_IMPORT || launch.purpose() == v1::PURPOSE_ROUTINE;
}

// The launch's machine, configuration and job, as they end the keys of its set and its blocks.
inline std::string SourceOf(const v1::Launch& launch) {
  return Key(Table::kPointSet, launch.machine_id(), launch.configuration(), launch.job_id())
      .substr(1);
}

// A job that is under way would give a point of its first round alone. 0 stands for imports.
inline absl::StatusOr<bool> IsUnderWay(const Store& store, uint64_t job) {
  if (job == 0) return false;
  return store.Contains(Key(Table::kOpenJob, job));
}

inline absl::Status DamagedPoints(const std::string& project, const std::string& revision) {
  return absl::DataLossError(absl::StrCat("the store is damaged: the points of ", project, " at ",
                                          revision, " are unreadable"));
}

}  // namespace perflab::controller
