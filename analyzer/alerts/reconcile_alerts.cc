#include "analyzer/alerts/reconcile_alerts.h"

#include <algorithm>
#include <map>

#include <set>
#include "analyzer/alerts/alert_coverage.h"
#include "analyzer/alerts/finding.h"
#include "analyzer/alerts/confirmed_finding.h"
#include "analyzer/alerts/recovery.h"
#include "config/settings.h"
#include "model/alert_lifecycle.h"
#include "model/alert_queries.h"
#include "google/protobuf/util/message_differencer.h"

namespace perflab::analyzer {
namespace {

namespace events = results::alert_event;

using v1::Alert;

// Enough of an alert's series to tell which group is its own.
constexpr int kSeriesThatVote = 200;
// So that a noisy machine cannot keep the lab busy with paired runs.
constexpr int kMostSuspected = 3;
constexpr uint32_t kOldestHint = 30;

class Reconciler {
 public:
  Reconciler(const ChangeScan& survey, std::span<const Alert> alerts, const Surroundings& around)
      : survey_(survey), alerts_(alerts), around_(around), claims_(survey, alerts) {
    for (const Group& group : survey.groups()) {
      for (const Shift* shift : group.members)
        by_series_[shift->series].emplace_back(shift, &group);
      if (const Alert* owner = claims_.OwnerOf(group)) holders_[&group] = owner;
    }
  }

  std::vector<Alert> Run() {
    std::vector<const Group*> matches;
    for (const Alert& alert : alerts_) {
      const Alert*& holder =
          holders_[matches.emplace_back(FollowsSeries(alert) ? GroupOf(alert) : nullptr)];
      if (holder == nullptr || RankOf(alert) < RankOf(*holder)) holder = &alert;
    }
    std::vector<Alert> changed;
    for (size_t at = 0; at < alerts_.size(); ++at) {
      Alert alert = alerts_[at];
      if (survey_.IsSettled(alert)) {
        UpdateSettled(alert);
      } else if (!FollowsSeries(alert)) {
        if (IsPinned(alert)) UpdatePinned(alert);
      } else if (matches[at] == nullptr) {
        Withdraw(alert, WhyGone(alert));
      } else if (const Alert* holder = holders_[matches[at]]; holder != &alerts_[at]) {
        Withdraw(alert, absl::StrCat("it is the same change as alert ", holder->id()));
      } else {
        Update(alert, *matches[at]);
      }
      if (!google::protobuf::util::MessageDifferencer::Equals(alert, alerts_[at]))
        changed.push_back(std::move(alert));
    }
    std::vector<const Group*> fresh;
    for (const Group& group : survey_.groups()) {
      if (survey_.IsStrong(group) && survey_.IsInFocus(group) && !holders_.contains(&group) &&
          IsNews(group) && !claims_.IsHeldBack(group))
        fresh.push_back(&group);
    }
    std::ranges::stable_sort(fresh, {}, [](const Group* one) { return one->place.Likely().last; });
    for (const Group* group : fresh) changed.push_back(Raise(*group, /*suspected=*/false));
    for (const Group& hints : Hints()) changed.push_back(Raise(hints, /*suspected=*/true));
    return changed;
  }

 private:
  // Otherwise a paired run has the last word on it, or is about to.
  static bool FollowsSeries(const Alert& alert) {
    return !IsPinned(alert) && !IsRefuted(alert) && alert.state() != Alert::STATE_SUSPECTED;
  }

  // Regressions that the series cannot yet vouch for. Those at one place share a paired run.
  std::vector<Group> Hints() const {
    const auto waiting = std::ranges::count(alerts_, Alert::STATE_SUSPECTED, &Alert::state);
    std::vector<Group> bundles;
    if (survey_.focus().kind != Focus::Kind::kLatest) return bundles;
    for (const Group& group : survey_.groups()) {
      const uint32_t place = group.place.Likely().last;
      const bool current = std::ranges::any_of(group.members, [&](const Shift* shift) {
        return shift->fresh || (shift->clear && !shift->undone &&
                                place + kOldestHint >= survey_.timeline().revisions.size());
      });
      if (!around_.investigates || survey_.IsStrong(group) || !group.first().worse ||
          group.first().creep || !current || claims_.IsKnown(group) || !IsNews(group) ||
          !survey_.CanRerun(group))
        continue;
      auto bundle = std::ranges::find(bundles, place,
                                      [](const Group& one) { return one.place.Likely().last; });
      if (bundle != bundles.end()) {
        bundle->members.insert(bundle->members.end(), group.members.begin(), group.members.end());
        bundle->place.Widen(group.place);
        bundle->platforms.insert(group.platforms.begin(), group.platforms.end());
      } else if (waiting + std::ssize(bundles) < kMostSuspected) {
        bundles.push_back(group);
      }
    }
    for (Group& bundle : bundles) bundle.sure_platforms = bundle.platforms;
    return bundles;
  }

  // Of two alerts for one change, the older stays, unless it has already given way.
  static int RankOf(const Alert& alert) {
    const bool gave_way =
        alert.state() == Alert::STATE_WITHDRAWN || alert.state() == Alert::STATE_DUPLICATE;
    return gave_way && !IsPinned(alert) ? 1 : 0;
  }

  void Apply(const results::AlertEvent& event, Alert& alert) const {
    alert = results::NextAlert(std::move(alert), event, around_.now);
  }

  // A settled alert gains no series, so it speaks for a slow platform's without having them.
  std::set<uint32_t> VotersOf(const Alert& alert) const {
    const v1::Finding& finding = alert.finding();
    const bool settled = survey_.IsSettled(alert);
    std::set<uint32_t> voters;
    for (int at = 0; at < std::min(finding.movements_size(), kSeriesThatVote); ++at) {
      const std::optional<uint32_t> series = survey_.SeriesOf(finding.movements(at));
      if (!series || !voters.insert(*series).second || !settled) continue;
      const std::vector<uint32_t>& siblings = survey_.results().SiblingsOf(*series);
      voters.insert(siblings.begin(), siblings.end());
    }
    return voters;
  }

  // The group in which most of the alert's series move at about its place.
  const Group* GroupOf(const Alert& alert) const {
    const v1::Finding& finding = alert.finding();
    const std::optional<RevisionSpan> span = SpanOf(survey_.timeline(), finding.range());
    if (!span) return nullptr;
    std::map<const Group*, double> votes;
    for (const uint32_t series : VotersOf(alert)) {
      if (!by_series_.contains(series)) continue;
      for (const auto& [shift, group] : by_series_.at(series)) {
        if (shift->worse == (alert.kind() == Alert::KIND_REGRESSION) &&
            shift->place.reach().Overlaps(*span))
          votes[group] +=
              (shift->creep == finding.creep() ? 1 : 0.1) / (1 + shift->place.LeastCostIn(*span));
      }
    }
    if (votes.empty()) return nullptr;
    return std::ranges::max_element(votes, {}, [](const auto& one) { return one.second; })->first;
  }

  static bool IsFix(const Group& group) {
    const size_t undoing = std::ranges::count_if(group.members, &Shift::undoes);
    return 2 * undoing >= group.members.size();
  }

  // A fix closes its regression's alert, and needs none of its own. Nor does a gain that creeps.
  bool IsNews(const Group& group) const {
    const std::string& last = survey_.timeline().revisions[group.place.Likely().last].id();
    if (around_.main != nullptr && around_.main->PositionOf(last)) return false;
    return group.first().worse || (!group.first().creep && !IsFix(group));
  }

  bool IsMuted(const Alert& alert) const {
    return std::ranges::none_of(alert.finding().movements(), [&](const v1::Movement& movement) {
      return IsTracked(survey_.tracked(), movement.subject(), movement.machine());
    });
  }

  std::string WhyGone(const Alert& alert) const {
    if (!SpanOf(survey_.timeline(), MeasuredRange(survey_.timeline(), alert.finding())))
      return "its commits have left the branch";
    if (IsMuted(alert)) return "its series are muted";
    return "the series no longer show a change past the threshold there";
  }

  void Withdraw(Alert& alert, const std::string& reason) const {
    Apply(events::NoLongerDetected{reason}, alert);
  }

  // Takes in the commits that nobody measured.
  void Complete(v1::Range& range, const v1::Range& earlier) const {
    const bool same = range.base() == earlier.base() && range.last() == earlier.last();
    range.set_first(same ? earlier.first() : around_.first_suspect(range));
  }

  v1::Finding Describe(const Group& group, const v1::Finding& known) const {
    v1::Finding finding = FindingOf(survey_, group, around_.now);
    Complete(*finding.mutable_range(), known.range());
    if (finding.has_fix()) Complete(*finding.mutable_fix(), known.fix());
    return finding;
  }

  events::Rerun RerunOf(bool possible) const {
    if (!around_.investigates) return events::Rerun::kNotWanted;
    return possible ? events::Rerun::kPossible : events::Rerun::kImpossible;
  }

  static bool IsFollowed(const Alert& alert) {
    return results::IsOpen(alert) || alert.state() == Alert::STATE_CLOSED;
  }

  void Update(Alert& alert, const Group& group) const {
    const bool may_reopen =
        (alert.state() == Alert::STATE_WITHDRAWN || alert.state() == Alert::STATE_RECOVERED) &&
        survey_.IsStrong(group) && IsNews(group);
    if (!IsFollowed(alert) && !may_reopen) return;
    // The regression may have come to light only since.
    if (alert.kind() == Alert::KIND_IMPROVEMENT && IsFix(group))
      return Withdraw(alert, "it only takes back an earlier regression");
    v1::Finding finding = Describe(group, alert.finding());
    if (survey_.MayMissRecovery(alert.finding())) KeepRecovery(survey_, alert.finding(), finding);
    finding.set_old(alert.finding().old());
    Apply(events::Detected{std::move(finding), RerunOf(survey_.CanRerun(group))}, alert);
  }

  void UpdateSettled(Alert& alert) const {
    const bool is_followed = IsFollowed(alert) || alert.state() == Alert::STATE_RECOVERED;
    if (survey_.focus().kind == Focus::Kind::kSlowCreep || !is_followed ||
        alert.state() == Alert::STATE_SUSPECTED)
      return;
    if (IsMuted(alert)) return Withdraw(alert, WhyGone(alert));
    v1::Finding finding = SettledFinding(survey_, alert);
    if (finding.has_fix()) Complete(*finding.mutable_fix(), alert.finding().fix());
    Apply(events::Detected{std::move(finding), RerunOf(alert.investigation() != 0)}, alert);
  }

  void UpdatePinned(Alert& alert) const {
    if (!IsFollowed(alert) && alert.state() != Alert::STATE_WITHDRAWN) return;
    std::set<const Group*> groups;
    for (const v1::Movement& movement : alert.finding().movements()) {
      const std::optional<uint32_t> series = survey_.SeriesOf(movement);
      if (!series || !by_series_.contains(*series)) continue;
      for (const auto& [shift, group] : by_series_.at(*series)) {
        if (claims_.Has(alert, *shift)) groups.insert(group);
      }
    }
    std::optional<v1::Finding> finding = PinnedFinding(
        survey_, claims_, alert, std::vector(groups.begin(), groups.end()), around_.now);
    if (!finding) return Withdraw(alert, WhyGone(alert));
    if (finding->has_fix()) Complete(*finding->mutable_fix(), alert.finding().fix());
    Apply(events::Detected{*std::move(finding), RerunOf(true)}, alert);
  }

  Alert Raise(const Group& group, bool suspected) const {
    Alert alert;
    alert.set_project(survey_.tracked().config().project());
    alert.set_branch(around_.branch);
    alert.set_kind(group.first().worse ? Alert::KIND_REGRESSION : Alert::KIND_IMPROVEMENT);
    const v1::Finding finding = Describe(group, {});
    Apply(events::Raised{finding, suspected, RerunOf(survey_.CanRerun(group)),
                         FirstOwner(survey_.tracked().config().settings(), finding)},
          alert);
    return alert;
  }

  const ChangeScan& survey_;
  std::span<const Alert> alerts_;
  const Surroundings& around_;
  const Claims claims_;
  std::map<const Group*, const Alert*> holders_;
  std::map<uint32_t, std::vector<std::pair<const Shift*, const Group*>>> by_series_;
};

}  // namespace

std::vector<v1::Alert> Reconcile(const ChangeScan& survey, std::span<const v1::Alert> alerts,
                                 const Surroundings& around) {
  return Reconciler(survey, alerts, around).Run();
}

std::string FirstOwner(const v1::Settings& settings, const v1::Finding& finding) {
  for (const v1::Movement& movement : finding.movements()) {
    const v1::Rule rule = config::RuleFor(settings.rules(), movement.subject().benchmark());
    if (!rule.owners().empty()) return rule.owners(0);
  }
  return "";
}

}  // namespace perflab::analyzer
