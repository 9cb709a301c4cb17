#include "analyzer/alerts/alert_coverage.h"

#include <algorithm>

namespace perflab::analyzer {

bool IsConfirmed(const v1::Alert& alert) {
  // One that is being investigated again keeps its culprit meanwhile.
  return (alert.confirmation() == v1::CONFIRMATION_CONFIRMED || !alert.culprit().empty()) &&
         !alert.finding().creep();
}

bool IsRefuted(const v1::Alert& alert) {
  return alert.confirmation() == v1::CONFIRMATION_REFUTED &&
         alert.state() == v1::Alert::STATE_NOISE && !alert.finding().creep();
}

AlertCoverage::AlertCoverage(const ChangeScan& scan, std::span<const v1::Alert> alerts) {
  for (const v1::Alert& alert : alerts) {
    const std::optional<RevisionSpan> span = SpanOf(scan.timeline(), alert.finding().widest());
    if (!span || alert.finding().creep()) continue;
    for (const v1::Movement& movement : alert.finding().movements()) {
      if (const auto series = scan.SeriesOf(movement))
        by_series_[*series].push_back({&alert, *span});
    }
  }
}

std::vector<AlertCoverage::CoveringAlert> AlertCoverage::AlertsCovering(
    const SeriesChange& change) const {
  std::vector<CoveringAlert> covering;
  const auto found = by_series_.find(change.series);
  if (found == by_series_.end() || change.creep) return covering;
  std::ranges::copy_if(found->second, std::back_inserter(covering), [&](const CoveringAlert& one) {
    return change.worse == (one.alert->kind() == v1::Alert::KIND_REGRESSION) &&
           one.span.Overlaps(change.location.Likely());
  });
  return covering;
}

const v1::Alert* AlertCoverage::OwnerOf(const SeriesChange& change) const {
  for (const CoveringAlert& one : AlertsCovering(change)) {
    if (IsConfirmed(*one.alert)) return one.alert;
  }
  return nullptr;
}

const v1::Alert* AlertCoverage::OwnerOf(const ChangeGroup& group) const {
  const v1::Alert* oldest = nullptr;
  for (const SeriesChange* change : group.members) {
    const v1::Alert* owner = OwnerOf(*change);
    if (oldest == nullptr || (owner != nullptr && owner->id() < oldest->id())) oldest = owner;
  }
  return oldest;
}

bool AlertCoverage::Covers(const v1::Alert& alert, const SeriesChange& change) const {
  return std::ranges::any_of(AlertsCovering(change), [&](const CoveringAlert& one) {
    return one.alert->id() == alert.id();
  });
}

bool AlertCoverage::IsKnown(const ChangeGroup& group) const {
  return std::ranges::any_of(
      group.members, [&](const SeriesChange* one) { return !AlertsCovering(*one).empty(); });
}

bool AlertCoverage::IsHeldBack(const ChangeGroup& group) const {
  const RevisionSpan likely = group.location.Likely();
  size_t refuted = 0;
  for (const SeriesChange* change : group.members) {
    bool cleared = false;
    for (const auto& [alert, span] : AlertsCovering(*change)) {
      if (alert->state() == v1::Alert::STATE_SUSPECTED) return true;
      cleared |= IsRefuted(*alert) && span.first <= likely.first && likely.last <= span.last;
    }
    refuted += cleared ? 1 : 0;
  }
  return 2 * refuted > group.members.size();
}

std::set<uint32_t> AlertCoverage::SiblingsOf(const v1::Alert& alert) const {
  std::set<uint32_t> siblings;
  for (const auto& [series, covering] : by_series_) {
    for (const CoveringAlert& one : covering) {
      if (one.alert->id() != alert.id() && one.alert->investigation() == alert.investigation())
        siblings.insert(series);
    }
  }
  return siblings;
}

}  // namespace perflab::analyzer
