#include "analyzer/alerts/alert_coverage.h"

#include <algorithm>

namespace perflab::analyzer {

bool IsPinned(const v1::Alert& alert) {
  // One that is being investigated again keeps its culprit meanwhile.
  return (alert.confirmation() == v1::CONFIRMATION_CONFIRMED || !alert.culprit().empty()) &&
         !alert.finding().creep();
}

bool IsRefuted(const v1::Alert& alert) {
  return alert.confirmation() == v1::CONFIRMATION_REFUTED &&
         alert.state() == v1::Alert::STATE_NOISE && !alert.finding().creep();
}

Claims::Claims(const ChangeScan& survey, std::span<const v1::Alert> alerts) {
  for (const v1::Alert& alert : alerts) {
    const std::optional<RevisionSpan> span = SpanOf(survey.timeline(), alert.finding().widest());
    if (!span || alert.finding().creep()) continue;
    for (const v1::Movement& movement : alert.finding().movements()) {
      if (const auto series = survey.SeriesOf(movement))
        by_series_[*series].push_back({&alert, *span});
    }
  }
}

std::vector<Claims::Claim> Claims::On(const Shift& shift) const {
  std::vector<Claim> claims;
  const auto found = by_series_.find(shift.series);
  if (found == by_series_.end() || shift.creep) return claims;
  std::ranges::copy_if(found->second, std::back_inserter(claims), [&](const Claim& claim) {
    return shift.worse == (claim.alert->kind() == v1::Alert::KIND_REGRESSION) &&
           claim.span.Overlaps(shift.place.Likely());
  });
  return claims;
}

const v1::Alert* Claims::OwnerOf(const Shift& shift) const {
  for (const Claim& claim : On(shift)) {
    if (IsPinned(*claim.alert)) return claim.alert;
  }
  return nullptr;
}

const v1::Alert* Claims::OwnerOf(const Group& group) const {
  const v1::Alert* oldest = nullptr;
  for (const Shift* shift : group.members) {
    const v1::Alert* owner = OwnerOf(*shift);
    if (oldest == nullptr || (owner != nullptr && owner->id() < oldest->id())) oldest = owner;
  }
  return oldest;
}

bool Claims::Has(const v1::Alert& alert, const Shift& shift) const {
  return std::ranges::any_of(On(shift),
                             [&](const Claim& one) { return one.alert->id() == alert.id(); });
}

bool Claims::IsKnown(const Group& group) const {
  return std::ranges::any_of(group.members, [&](const Shift* one) { return !On(*one).empty(); });
}

bool Claims::IsHeldBack(const Group& group) const {
  const RevisionSpan likely = group.place.Likely();
  size_t refuted = 0;
  for (const Shift* shift : group.members) {
    bool cleared = false;
    for (const auto& [alert, span] : On(*shift)) {
      if (alert->state() == v1::Alert::STATE_SUSPECTED) return true;
      cleared |= IsRefuted(*alert) && span.first <= likely.first && likely.last <= span.last;
    }
    refuted += cleared ? 1 : 0;
  }
  return 2 * refuted > group.members.size();
}

std::set<uint32_t> Claims::SiblingsOf(const v1::Alert& alert) const {
  std::set<uint32_t> siblings;
  for (const auto& [series, claims] : by_series_) {
    for (const Claim& claim : claims) {
      if (claim.alert->id() != alert.id() && claim.alert->investigation() == alert.investigation())
        siblings.insert(series);
    }
  }
  return siblings;
}

}  // namespace perflab::analyzer
