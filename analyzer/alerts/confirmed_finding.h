// Follows an alert that a paired run has confirmed. Its series may show too little of it for the
// detector, so what they are expected to show is taken from the alert. No I/O.
#pragma once

#include <span>

#include "analyzer/alerts/alert_coverage.h"

namespace perflab::analyzer {

// `groups` are those in which the alert covers a change. Empty if its commits have left the branch
// or its series are muted. A fix's first suspect is the first one that was measured.
std::optional<v1::Finding> ConfirmedFinding(const ChangeScan& scan, const AlertCoverage& coverage,
                                            const v1::Alert& alert,
                                            std::span<const ChangeGroup* const> groups,
                                            absl::Time now);

}  // namespace perflab::analyzer
