#include "analyzer/alerts/branch_detection.h"

#include <algorithm>

#include "common/results/alerts.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

constexpr uint32_t kFewestSlowCreepPoints = 32;
constexpr uint32_t kRevisionsBetweenCreepSearches = 64;

// The alerts that must be saved after one survey.
absl::StatusOr<std::vector<v1::Alert>> ChangesFrom(const BranchDetection& pass,
                                                   const Results& results, const Focus& focus,
                                                   ShiftCache& cache, uint32_t since) {
  ASSIGN_OR_RETURN(const std::vector<v1::Alert> alerts, pass.alerts.Load(results.line(), since));
  absl::Status listed;
  Surroundings around = pass.around;
  around.first_suspect = [&](const v1::Range& range) {
    const absl::StatusOr<std::string> first = pass.alerts.FirstSuspect(range);
    listed.Update(first.status());
    return first.value_or(range.first());
  };
  std::vector<v1::Alert> changed =
      Reconcile(Survey(results, focus, pass.tracked, alerts, cache), alerts, around);
  RETURN_IF_ERROR(listed);
  return changed;
}

// True if it raised an alert that is open.
absl::StatusOr<bool> SurveyAndSave(const BranchDetection& pass, const Results& results,
                                   const Focus& focus, ShiftCache& cache, uint32_t since) {
  ASSIGN_OR_RETURN(std::vector<v1::Alert> changed, ChangesFrom(pass, results, focus, cache, since));
  // One that was left out may already speak for what seems new.
  if (since > 0 && std::ranges::count(changed, 0, &v1::Alert::id) > 0) {
    ASSIGN_OR_RETURN(changed, ChangesFrom(pass, results, focus, cache, 0));
  }
  for (const v1::Alert& alert : changed) RETURN_IF_ERROR(pass.alerts.Save(alert));
  return std::ranges::any_of(
      changed, [](const v1::Alert& alert) { return alert.id() == 0 && results::IsOpen(alert); });
}

std::vector<Span> StretchesFor(const Arrivals& arrivals, const Line& line, uint32_t settled) {
  if (arrivals.new_rules) return StretchesFrom(0, settled);
  std::vector<uint32_t> positions;
  for (const std::string& revision : arrivals.revisions) {
    if (const auto position = line.PositionOf(revision)) positions.push_back(*position);
  }
  std::ranges::sort(positions);
  return StretchesAround(positions, settled);
}

}  // namespace

absl::Status BranchDetection::Run(const Arrivals& arrivals) {
  const uint32_t settled = SettledBefore(windows);
  std::vector<Span> stretches = StretchesFor(arrivals, windows.line(), settled);
  for (size_t at = 0; at < stretches.size(); ++at) {
    const Span stretch = stretches[at];
    ASSIGN_OR_RETURN(const Results points,
                     reader.Around(stretch, detect::kWitnesses, detect::kWitnesses));
    ShiftCache none;
    ASSIGN_OR_RETURN(const bool raised,
                     SurveyAndSave(*this, points, {Focus::Kind::kStretch, stretch}, none, 0));
    if (!raised || stretch.last >= settled) continue;
    // Its fix may be anywhere from here on.
    stretches.resize(at + 1);
    std::ranges::copy(
        StretchesFrom(stretch.last - std::min(stretch.last, kStretchOverlap), settled),
        std::back_inserter(stretches));
  }
  return SurveyAndSave(*this, windows, {}, cache, settled - std::min(settled, kWindowPoints))
      .status();
}

absl::Status BranchDetection::SearchForSlowCreep(uint32_t& searched) {
  const auto length = static_cast<uint32_t>(windows.line().revisions.size());
  // A force push may have cut the line short.
  searched = std::min(searched, length);
  if (length < kFewestSlowCreepPoints * kSlowCreepStride ||
      length < searched + kRevisionsBetweenCreepSearches)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const Results points, reader.Last(kSlowCreepPoints, kSlowCreepStride));
  ShiftCache none;
  RETURN_IF_ERROR(SurveyAndSave(*this, points, {Focus::Kind::kSlowCreep}, none, 0).status());
  searched = length;
  return absl::OkStatus();
}

}  // namespace perflab::analyzer
