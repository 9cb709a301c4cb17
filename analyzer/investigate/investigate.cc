#include "analyzer/investigate/investigate.h"

#include "analyzer/investigate/attribution.h"
#include "analyzer/investigate/explain.h"
#include "analyzer/investigate/sweep.h"
#include "common/status/status.h"

namespace perflab::analyzer {

absl::Status Investigate(const v1::Investigation& asked, ExperimentRunner& runner,
                         v1::Conclusion& conclusion) {
  if (asked.explain()) return Explain(asked, runner, conclusion);
  ASSIGN_OR_RETURN(const ConfirmedSeries ends, Confirm(asked, runner, conclusion));
  if (asked.sweep() &&
      (conclusion.confirmation() != v1::CONFIRMATION_IMPOSSIBLE || !ends.unsure.empty())) {
    ASSIGN_OR_RETURN(const SweepEnd end, Sweep(asked, ends.changed, runner, conclusion));
    if (!conclusion.changes().empty() || end == SweepEnd::kStoppedShort) return absl::OkStatus();
  }
  const std::string& good = asked.request().arms(0).revision().id();
  const std::string& bad = asked.request().arms(1).revision().id();
  if (!ends.unsure.empty() && asked.alert_id() == 0)
    *conclusion.add_changes() =
        UncheckedChange(ends.unsure, conclusion.summary(), good, bad, runner);
  if (asked.finding().creep()) return absl::OkStatus();
  return Attribute(asked, ends, good, bad, runner, conclusion);
}

}  // namespace perflab::analyzer
