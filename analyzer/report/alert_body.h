#pragma once

#include "analyzer/report/alert_context.h"
#include "common/output/page.h"

namespace perflab::analyzer {

// Every section of the report, in order, with at most `rows` rows in each table.
void WriteAlertBody(const AlertContext& context, size_t rows, output::Page& page);

}  // namespace perflab::analyzer
