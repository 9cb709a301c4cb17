#include "analyzer/report/alert_report.h"

#include <set>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "analyzer/alerts/alert_scope.h"
#include "analyzer/alerts/change_scan.h"
#include "analyzer/report/alert_body.h"
#include "analyzer/report/alert_labels.h"
#include "analyzer/report/alert_series.h"
#include "analyzer/report/alert_title.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostRowsInReport = 256;

}  // namespace

absl::StatusOr<BranchHistory> SeriesForReport(SeriesReader reader, const v1::Alert& alert) {
  std::set<absl::string_view> benchmarks;
  std::set<absl::string_view> machines;
  for (const v1::Movement& movement : alert.finding().movements()) {
    benchmarks.insert(movement.subject().benchmark());
    machines.insert(movement.machine());
  }
  reader.Select([&](const v1::Subject& one) { return benchmarks.contains(one.benchmark()); },
                [&](const v1::PlatformSeries& one) { return machines.contains(one.machine()); });
  const std::optional<RevisionSpan> span =
      SpanOf(reader.timeline(), MeasuredRange(reader.timeline(), alert.finding()));
  return span ? reader.ReadAround(*span, kPointsInReportPlot, kPointsInReportPlot / 2)
              : reader.ReadLast(1);
}

v1::AlertReport ReportOf(const AlertReportSources& sources, output::Style style) {
  const AlertContext context(sources);
  v1::AlertReport report;
  report.set_title(AlertTitle(context));
  for (const std::string& label : AlertLabels(context)) report.add_labels(label);
  for (size_t rows = kMostRowsInReport; rows > 0; rows /= 2) {
    std::ostringstream body;
    output::Page page(body, style);
    WriteAlertBody(context, rows, page);
    report.set_body(body.str());
    if (report.body().size() <= kLargestIssueBody) return report;
  }
  report.set_body(absl::StrCat("Its names are too long for a report. See: perflab alert series ",
                               sources.alert.id()));
  return report;
}

}  // namespace perflab::analyzer
