// Follows an alert that a paired run has confirmed. Its series may show too little of it for the
// detector, so what they are expected to show is taken from the alert. No I/O.

#pragma once

#include <span>
#include "analyzer/alerts/alert_coverage.h"

namespace perflab::analyzer {

// `groups` are those that the alert has a shift of. Empty if its commits have left the branch or
// its series are muted. A fix's first suspect is the first one that was measured.
std::optional<v1::Finding> PinnedFinding(const ChangeScan& survey, const Claims& claims,
                                         const v1::Alert& alert,
                                         std::span<const Group* const> groups, absl::Time now);

}  // namespace perflab::analyzer
