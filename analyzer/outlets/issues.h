#pragma once

#include "analyzer/hosts/code_host.h"
#include "analyzer/controller_client/history_reader.h"

namespace perflab::analyzer {

// True if the outside should hear of an alert that it has not yet heard of.
bool IsForOutside(const v1::Settings& settings, const v1::Alert& alert);

// Whether the alert has an issue to keep up to date, or should get one. `brief` need not be whole.
bool NeedsIssueKept(const v1::Settings& settings, const v1::Alert& brief);
bool HasNewsForIssue(const v1::Alert& brief);

// Files the alert's issue, or brings each of the two up to date with the other. What goes wrong is
// also noted in the alert.
absl::Status KeepIssue(const Library& library, CodeHost& host, const v1::Settings& settings,
                       uint64_t alert_id);

}  // namespace perflab::analyzer
