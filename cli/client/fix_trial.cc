#include "cli/client/fix_trial.h"

#include <set>
#include "analyzer/experiment/experiment_result.h"
#include "cli/command_line/console.h"
#include "model/alert_queries.h"
#include "model/display_text.h"
#include "common/text/escape.h"

namespace perflab::cli {
namespace {

absl::StatusOr<v1::Alert> AlertToTry(const Client& lab, uint64_t alert) {
  v1::AlertId id;
  id.set_id(alert);
  return lab.controller().Call(&TrackingStub::GetAlert, id);
}

std::vector<v1::Movement> SeriesToTry(const v1::Alert& alert) {
  std::vector series(alert.finding().movements().begin(), alert.finding().movements().end());
  series.resize(analyzer::CountFitting(series));
  return series;
}

}  // namespace

absl::Status PlanTrial(const Client& lab, uint64_t alert, const std::string& fix,
                       v1::RunRequest& request) {
  ASSIGN_OR_RETURN(const v1::Alert known, AlertToTry(lab, alert));
  analyzer::NarrowTo(SeriesToTry(known), request);
  request.add_arms()->mutable_revision()->set_name(known.finding().range().base());
  request.add_arms()->mutable_revision()->set_name(text::ValidUtf8(fix));
  return absl::OkStatus();
}

absl::Status ReportTrial(const Client& lab, uint64_t alert, const v1::Matrix& matrix) {
  ASSIGN_OR_RETURN(const v1::Alert known, AlertToTry(lab, alert));
  std::set<std::string> wanted;
  for (const v1::Movement& one : SeriesToTry(known)) wanted.insert(analyzer::SeriesKey(one));
  size_t back = 0;
  size_t slower = 0;
  bool any_size = false;
  for (const analyzer::SeriesResult& reading : analyzer::ExperimentResultOf({}, matrix).series_results) {
    if (!wanted.contains(analyzer::SeriesKey(reading.series)) || reading.cell.inconclusive())
      continue;
    ++(reading.Shows(v1::VERDICT_SLOWER) ? slower : back);
    any_size = any_size || results::IsSize(reading.series.subject());
  }
  v1::TriageRequest note;
  note.add_ids(alert);
  note.set_note(absl::StrCat("run ", matrix.run_id(), " tried ", results::ShortName(matrix.diff()),
                             " as a fix: ", back, " of ", wanted.size(), " series are back, and ",
                             slower, any_size ? " still worse" : " still slower"));
  Say("Alert ", alert, ": ", note.note(), ".");
  return lab.controller().Call(&TrackingStub::Triage, note).status();
}

}  // namespace perflab::cli
