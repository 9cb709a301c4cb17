#pragma once

#include "analyzer/release/release_report.h"
#include "analyzer/report/matrix_tables.h"

namespace perflab::analyzer::release {

// What follows the first page. A table stops at `most_rows`, or that of the losses at twice as
// many, and says how much it left out.
void WriteDetails(const Report& report, const TableOptions& options, size_t most_rows,
                  output::Page& page);

}  // namespace perflab::analyzer::release
