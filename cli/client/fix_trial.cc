#include "cli/client/fix_trial.h"

#include <set>
#include "analyzer/experiment/experiment_request.h"
#include "analyzer/experiment/experiment_result.h"
#include "cli/command_line/console.h"
#include "common/text/escape.h"
#include "model/alert_queries.h"
#include "model/display_text.h"

namespace perflab::cli {
namespace {

std::vector<v1::Movement> SeriesToTry(const v1::Alert& alert) {
  std::vector series(alert.finding().movements().begin(), alert.finding().movements().end());
  series.resize(analyzer::CountFitting(series));
  return series;
}

}  // namespace

absl::Status PlanFixTrial(const LabClient& lab, uint64_t alert, const std::string& fix,
                          v1::RunRequest& request) {
  ASSIGN_OR_RETURN(const v1::Alert known, lab.GetAlert(alert));
  analyzer::NarrowTo(SeriesToTry(known), request);
  request.add_arms()->mutable_revision()->set_name(known.finding().range().base());
  request.add_arms()->mutable_revision()->set_name(text::ValidUtf8(fix));
  return absl::OkStatus();
}

absl::Status ReportFixTrial(const LabClient& lab, uint64_t alert, const v1::Matrix& matrix) {
  ASSIGN_OR_RETURN(const v1::Alert known, lab.GetAlert(alert));
  std::set<std::string> wanted;
  for (const v1::Movement& one : SeriesToTry(known)) wanted.insert(analyzer::SeriesKey(one));
  size_t recovered = 0;
  size_t slower = 0;
  bool any_size = false;
  for (const analyzer::SeriesResult& result :
       analyzer::ExperimentResultOf({}, matrix).series_results) {
    if (!wanted.contains(analyzer::SeriesKey(result.series)) || result.cell.inconclusive())
      continue;
    ++(result.Shows(v1::VERDICT_SLOWER) ? slower : recovered);
    any_size = any_size || model::IsSize(result.series.subject());
  }
  v1::TriageRequest note;
  note.add_ids(alert);
  note.set_note(absl::StrCat("run ", matrix.run_id(), " tried ", model::ShortName(matrix.diff()),
                             " as a fix: ", recovered, " of ", wanted.size(),
                             " series are back, and ", slower,
                             any_size ? " still worse" : " still slower"));
  Say("Alert ", alert, ": ", note.note(), ".");
  return lab.controller().Call(&TrackingStub::Triage, note).status();
}

}  // namespace perflab::cli
