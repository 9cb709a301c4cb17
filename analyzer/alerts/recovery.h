// Whether an alert's series have come back. No I/O.
#pragma once

#include <map>
#include <set>

#include "analyzer/alerts/change_scan.h"

namespace perflab::analyzer {

// Gives those of `changes`, by series, that have come back. It sets the finding's count of them,
// and its fix if that is enough.
std::set<uint32_t> NoteRecovery(const ChangeScan& scan,
                                const std::map<uint32_t, SeriesChange>& changes,
                                v1::Finding& finding);

// Gives a finding from an earlier part of the history what `known` says of the rest. The fix holds
// only if it has gained no series.
void KeepRecovery(const ChangeScan& scan, const v1::Finding& known, v1::Finding& finding);

// A settled alert's finding, with whatever has come back since. Its movements stand for its steps.
v1::Finding SettledFinding(const ChangeScan& scan, const v1::Alert& alert);

}  // namespace perflab::analyzer
