// An alert's report. docs/alerts.md defines its columns. No I/O.
#pragma once

#include "analyzer/history/series_reader.h"
#include "analyzer/report/public_site.h"
#include "common/output/page.h"
#include "perflab/v1/analyzer.pb.h"
#include "perflab/v1/investigation.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

// Leaves room for a marker under GitHub's limit of 65,536 characters.
constexpr size_t kLargestIssueBody = 65'000;

struct AlertReportSources {
  const v1::Alert& alert;
  const v1::Tracked& tracked;
  const BranchHistory& results;  // Those that SeriesForReport reads.
  const v1::Commits& suspects;
  const v1::Investigation& investigation = v1::Investigation::default_instance();
  PublicSite web;
};

// The alert's series, around its range.
absl::StatusOr<BranchHistory> SeriesForReport(SeriesReader reader, const v1::Alert& alert);

v1::AlertReport ReportOf(const AlertReportSources& sources, output::Style style);

// "System.Tests.Perf_Uri" for "System.Tests.Perf_Uri.Ctor(size: 1.5)". Empty if there is none.
std::string ClassOf(const std::string& benchmark);

// The pull request that a merge's or a squashed commit's subject names, or 0. GitLab's sign is '!'.
uint64_t PullRequestOf(absl::string_view subject, char sign = '#');

}  // namespace perflab::analyzer
