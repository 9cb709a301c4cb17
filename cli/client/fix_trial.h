// Tries a candidate fix against an alert's series.

#pragma once

#include <string>
#include "cli/client/lab_client.h"

namespace perflab::cli {

// Makes `request` compare `fix` with the last revision before the alert, in the alert's series.
absl::Status PlanFixTrial(const LabClient& lab, uint64_t alert, const std::string& fix,
                          v1::RunRequest& request);

// Says how many of them are back, here and in the alert's log.
absl::Status ReportFixTrial(const LabClient& lab, uint64_t alert, const v1::Matrix& matrix);

}  // namespace perflab::cli
