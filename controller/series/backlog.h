// The log of changes to a project's points. An entry stays until detection has finished with it,
// so whichever analyzer leads next goes on from there.
#pragma once

#include "controller/store/store.h"
#include "perflab/v1/series.pb.h"

namespace perflab::controller {

absl::StatusOr<v1::Backlog> BacklogOf(const Store& store, const std::string& project);

absl::Status FinishBacklog(Store& store, const std::string& project, const v1::Backlog& done);

}  // namespace perflab::controller
