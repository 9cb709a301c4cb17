#pragma once

#include "analyzer/outlets/github.h"
#include "analyzer/tracker/library.h"

namespace perflab::analyzer {

// True if the outside should hear of an alert that it has not yet heard of.
bool IsForOutside(const v1::Settings& settings, const v1::Alert& alert);

// Files the alert's issue, or brings each of the two up to date with the other. `brief` need not be
// whole. What goes wrong with GitHub is noted in the alert; only the lab's failures are returned.
absl::Status KeepIssue(Library& library, GitHub& github, const v1::Settings& settings,
                       const v1::Alert& brief);

}  // namespace perflab::analyzer
