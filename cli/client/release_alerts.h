#pragma once

#include "analyzer/release/release_report.h"
#include "cli/client/lab_client.h"

namespace perflab::cli {

// The alerts that lie between a matrix's two revisions, closed ones too, once detection has caught
// up with all that is stored.
absl::StatusOr<analyzer::release::AlertsAndNotes> AlertsBetween(const LabClient& lab,
                                                                const v1::Matrix& matrix);

}  // namespace perflab::cli
