#pragma once

#include "common/git/git.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {

// As perflab.v1.Tracking.DiffSources. Empty if the repository lacks either commit.
absl::StatusOr<v1::SourceDiffs> DiffSources(const git::Git& git,
                                            const v1::DiffSourcesRequest& request);

}  // namespace perflab::controller
