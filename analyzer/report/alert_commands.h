#pragma once

#include "analyzer/report/alert_context.h"
#include "common/output/page.h"

namespace perflab::analyzer {

// The commands that reproduce an alert and fetch its data, and links to both revisions' payloads.
void WriteAlertCommands(const AlertContext& context, output::Page& page);

}  // namespace perflab::analyzer
