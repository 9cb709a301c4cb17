// An alert's report. docs/reference/alerts.md defines its columns. No I/O.
#pragma once

#include "analyzer/history/series_reader.h"
#include "analyzer/report/alert_context.h"
#include "common/output/page.h"
#include "perflab/v1/analyzer.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

// Leaves room for a marker under GitHub's limit of 65,536 characters.
constexpr size_t kLargestIssueBody = 65'000;

// The alert's series, around its range.
absl::StatusOr<BranchHistory> SeriesForReport(SeriesReader reader, const v1::Alert& alert);

// Its tables are cut short until the body fits kLargestIssueBody.
v1::AlertReport ReportOf(const AlertReportSources& sources, output::Style style);

}  // namespace perflab::analyzer
