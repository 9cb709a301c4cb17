// Starts, follows and cancels a lab's investigations.
#pragma once

#include "cli/client/lab_client.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::cli {

// Tries again for a while if the lab cannot fetch the repository.
absl::StatusOr<v1::Investigation> StartOnceFetched(const LabClient& lab,
                                                   const v1::Investigation& asked);

// Shows its progress until it has ended. If this process is asked to stop, the investigation is
// cancelled with `cancel_on_stop`, and otherwise goes on.
absl::StatusOr<v1::Investigation> WaitForInvestigation(const LabClient& lab, uint64_t id,
                                                       bool cancel_on_stop);

absl::StatusOr<v1::Investigation> CancelInvestigation(const LabClient& lab, uint64_t id);

// Prints the failures of the runs that it depended on. True if a run failed through the lab's own
// fault, or if the confirming run failed at all.
absl::StatusOr<bool> ReportLabFailures(const LabClient& lab, const v1::Investigation& ended);

}  // namespace perflab::cli
