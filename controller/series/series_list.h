// Which series and revisions the series store has.
#pragma once

#include "controller/ingest/launch_store.h"
#include "perflab/v1/series.pb.h"

namespace perflab::controller {

absl::StatusOr<v1::SeriesList> ListSeries(const Store& store, const MachineRegistry& machines,
                                          LaunchStore& launches, const std::string& project);

// Those of `revisions` that have an import, or a routine job that has ended.
absl::StatusOr<std::vector<v1::Revision>> MeasuredAmong(const Store& store,
                                                        const std::string& project,
                                                        std::vector<v1::Revision> revisions);

}  // namespace perflab::controller
