// An alert's issue on the code host: filing it, and keeping each up to date with the other.
#pragma once

#include "analyzer/controller_client/history_reader.h"
#include "analyzer/hosts/code_host.h"

namespace perflab::analyzer {

// Whether the alert has an issue to keep up to date, or should get one. `brief` need not be whole.
bool NeedsIssueSync(const v1::Settings& settings, const v1::Alert& brief);
bool HasNewsForIssue(const v1::Alert& brief);

// Files the alert's issue, or brings each of the two up to date with the other. What goes wrong is
// also noted in the alert.
absl::Status SyncIssue(const HistoryReader& history_reader, CodeHost& host,
                       const v1::Settings& settings, uint64_t alert_id);

}  // namespace perflab::analyzer
