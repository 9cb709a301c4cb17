// A release report in each of its forms.
#pragma once

#include "analyzer/release/release_report.h"
#include "analyzer/report/matrix_tables.h"
#include "common/output/sheet.h"

namespace perflab::analyzer::release {

// The first page, then the details. Markdown leaves details out until it fits a GitHub issue.
std::string RenderText(const Report& report, const TableOptions& options, output::Style style);

// Every cell as a row of CSV or JSON, in the report's order and with its section and group.
void WriteRecords(const Report& report, output::Destination destination);

}  // namespace perflab::analyzer::release
