// Which series and revisions the series store has.
#pragma once

#include <functional>

#include "controller/registry/machine_registry.h"
#include "controller/store/store.h"
#include "perflab/v1/series.pb.h"

namespace perflab::controller {

// Gives the benchmark and metric that has this id in the project.
using SubjectLookup = std::function<absl::StatusOr<v1::Subject>(uint32_t id)>;

absl::StatusOr<v1::SeriesList> ListSeries(const Store& store, const MachineRegistry& machines,
                                          const std::string& project,
                                          const SubjectLookup& subject_of);

// Those of `revisions` that have an import, or a routine job that has ended.
absl::StatusOr<std::vector<v1::Revision>> MeasuredAmong(const Store& store,
                                                        const std::string& project,
                                                        std::vector<v1::Revision> revisions);

}  // namespace perflab::controller
