#include "analyzer/evidence/inspector.h"

#include "analyzer/evidence/profile_diff.h"
#include "common/protocol/time.h"
#include "common/status/status.h"

namespace perflab::analyzer {

absl::StatusOr<BySide<InspectionFiles>> Inspector::Inspect(v1::Inspection inspection) {
  constexpr double kCallgrindSlowdown = 200;
  constexpr absl::Duration kLeastProfilerTime = absl::Minutes(2);
  const absl::Duration under_callgrind =
      absl::Seconds(kCallgrindSlowdown * difference_.measured.cell.launch_seconds());
  *inspection.mutable_timeout() =
      protocol::ToProto(absl::Ceil(kLeastProfilerTime + under_callgrind, absl::Minutes(1)));
  v1::RunRequest request = difference_.request;
  request.clear_layouts();
  *request.mutable_inspection() = std::move(inspection);
  ASSIGN_OR_RETURN(const ExperimentResult* result,
                   runner_.Run(v1::Experiment::AIM_INSPECT, request, 0));
  if (!result->files.empty()) evidence_.add_runs(result->run);
  if (!result->problem.empty()) {
    evidence_.add_notes("Not collected: " + Clipped(result->problem));
  } else if (result->files.empty()) {
    evidence_.add_notes(
        "perflab knows no profiler for this harness on this system; a suite's `trace` can name "
        "one.");
  }
  const std::string& benchmark = difference_.measured.series.subject().benchmark();
  return BySide<InspectionFiles>{InspectionFiles(result->files, kBase, benchmark),
                                 InspectionFiles(result->files, kDiff, benchmark)};
}

bool Inspector::NoteError(const BySide<InspectionFiles>& sides, absl::string_view tool,
                          absl::string_view missing) {
  std::string error = sides[kBase].ErrorOf(tool);
  if (error.empty()) error = sides[kDiff].ErrorOf(tool);
  if (!error.empty())
    evidence_.add_notes(absl::StrCat("There is no ", missing, ": ", Clipped(error)));
  return !error.empty();
}

}  // namespace perflab::analyzer
