#include "analyzer/alerts/reconcile_alerts.h"

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/alerts/alert_coverage.h"
#include "analyzer/alerts/confirmed_finding.h"
#include "analyzer/alerts/finding.h"
#include "analyzer/alerts/recovery.h"
#include "config/settings.h"
#include "google/protobuf/util/message_differencer.h"
#include "model/alert_lifecycle.h"
#include "model/alert_queries.h"

namespace perflab::analyzer {
namespace {

namespace events = model::alert_event;

using v1::Alert;

// Enough of an alert's series to tell which group is its own.
constexpr int kSeriesThatVote = 200;
// Of a step for an alert of creep, or the reverse.
constexpr double kVoteOfOtherShape = 0.1;
// So that a noisy machine cannot keep the lab busy with paired runs.
constexpr int kMostSuspected = 3;
constexpr uint32_t kOldestHint = 30;

class Reconciler {
 public:
  Reconciler(const ChangeScan& scan, std::span<const Alert> alerts, const ReconcileContext& context)
      : scan_(scan), alerts_(alerts), context_(context), coverage_(scan, alerts) {
    for (const ChangeGroup& group : scan.groups()) {
      for (const SeriesChange* change : group.members)
        by_series_[change->series].emplace_back(change, &group);
      if (const Alert* owner = coverage_.OwnerOf(group)) holders_[&group] = owner;
    }
  }

  std::vector<Alert> Run() {
    std::vector<const ChangeGroup*> matches;
    for (const Alert& alert : alerts_) {
      const ChangeGroup* match = FollowsSeries(alert) ? GroupOf(alert) : nullptr;
      matches.push_back(match);
      const Alert*& holder = holders_[match];
      if (holder == nullptr || RankOf(alert) < RankOf(*holder)) holder = &alert;
    }
    std::vector<Alert> changed;
    for (size_t at = 0; at < alerts_.size(); ++at) {
      Alert alert = alerts_[at];
      if (scan_.IsSettled(alert)) {
        UpdateSettled(alert);
      } else if (!FollowsSeries(alert)) {
        if (IsConfirmed(alert)) UpdateConfirmed(alert);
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
    std::vector<const ChangeGroup*> unreported;
    for (const ChangeGroup& group : scan_.groups()) {
      if (scan_.IsStrong(group) && scan_.IsInFocus(group) && !holders_.contains(&group) &&
          DeservesAlert(group) && !coverage_.IsHeldBack(group))
        unreported.push_back(&group);
    }
    std::ranges::stable_sort(unreported, {},
                             [](const ChangeGroup* one) { return one->location.Likely().last; });
    for (const ChangeGroup* group : unreported)
      changed.push_back(Raise(*group, /*suspected=*/false));
    for (const ChangeGroup& hints : Hints()) changed.push_back(Raise(hints, /*suspected=*/true));
    return changed;
  }

 private:
  // Otherwise a paired run has decided on it, or is about to.
  static bool FollowsSeries(const Alert& alert) {
    return !IsConfirmed(alert) && !IsRefuted(alert) && alert.state() != Alert::STATE_SUSPECTED;
  }

  // Regressions with too little evidence for an alert. Those at one position share a paired run.
  std::vector<ChangeGroup> Hints() const {
    const auto waiting = std::ranges::count(alerts_, Alert::STATE_SUSPECTED, &Alert::state);
    std::vector<ChangeGroup> bundles;
    if (scan_.focus().kind != ScanFocus::Kind::kLatest || !context_.investigates) return bundles;
    for (const ChangeGroup& group : scan_.groups()) {
      if (!DeservesPairedRun(group)) continue;
      auto bundle =
          std::ranges::find(bundles, group.location.Likely().last,
                            [](const ChangeGroup& one) { return one.location.Likely().last; });
      if (bundle != bundles.end()) {
        bundle->members.insert(bundle->members.end(), group.members.begin(), group.members.end());
        bundle->location.Widen(group.location);
        bundle->platforms.insert(group.platforms.begin(), group.platforms.end());
      } else if (waiting + std::ssize(bundles) < kMostSuspected) {
        bundles.push_back(group);
      }
    }
    for (ChangeGroup& bundle : bundles) bundle.sure_platforms = bundle.platforms;
    return bundles;
  }

  bool DeservesPairedRun(const ChangeGroup& group) const {
    if (scan_.IsStrong(group) || !group.first().worse || group.first().creep) return false;
    const bool is_recent =
        group.location.Likely().last + kOldestHint >= scan_.timeline().revisions.size();
    const bool is_current = std::ranges::any_of(group.members, [&](const SeriesChange* change) {
      return change->too_recent || (change->clear && !change->undone && is_recent);
    });
    return is_current && !coverage_.IsKnown(group) && DeservesAlert(group) && scan_.CanRerun(group);
  }

  // Of two alerts for one change, the older stays, unless it has already given way.
  static int RankOf(const Alert& alert) {
    const bool gave_way =
        alert.state() == Alert::STATE_WITHDRAWN || alert.state() == Alert::STATE_DUPLICATE;
    return gave_way && !IsConfirmed(alert) ? 1 : 0;
  }

  void Apply(const model::AlertEvent& event, Alert& alert) const {
    alert = model::NextAlert(std::move(alert), event, context_.now);
  }

  // A settled alert gains no series, so it stands for a slow platform's without having them.
  std::set<uint32_t> VotersOf(const Alert& alert) const {
    const v1::Finding& finding = alert.finding();
    const bool settled = scan_.IsSettled(alert);
    std::set<uint32_t> voters;
    for (int at = 0; at < std::min(finding.movements_size(), kSeriesThatVote); ++at) {
      const std::optional<uint32_t> series = scan_.SeriesOf(finding.movements(at));
      if (!series || !voters.insert(*series).second || !settled) continue;
      const std::vector<uint32_t>& siblings = scan_.history().SiblingsOf(*series);
      voters.insert(siblings.begin(), siblings.end());
    }
    return voters;
  }

  // The group in which most of the alert's series move, near its range.
  const ChangeGroup* GroupOf(const Alert& alert) const {
    const v1::Finding& finding = alert.finding();
    const std::optional<RevisionSpan> span = SpanOf(scan_.timeline(), finding.range());
    if (!span) return nullptr;
    std::map<const ChangeGroup*, double> votes;
    for (const uint32_t series : VotersOf(alert)) {
      if (!by_series_.contains(series)) continue;
      for (const auto& [change, group] : by_series_.at(series)) {
        if (change->worse != (alert.kind() == Alert::KIND_REGRESSION) ||
            !change->location.extent().Overlaps(*span))
          continue;
        const double weight = change->creep == finding.creep() ? 1 : kVoteOfOtherShape;
        votes[group] += weight / (1 + change->location.LeastCostIn(*span));
      }
    }
    if (votes.empty()) return nullptr;
    return std::ranges::max_element(votes, {}, [](const auto& one) { return one.second; })->first;
  }

  static bool IsFix(const ChangeGroup& group) {
    const size_t undoing = std::ranges::count_if(group.members, &SeriesChange::undoes);
    return 2 * undoing >= group.members.size();
  }

  // A fix closes its regression's alert, and needs none of its own. Nor does a gain that creeps.
  bool DeservesAlert(const ChangeGroup& group) const {
    const std::string& last = scan_.timeline().revisions[group.location.Likely().last].id();
    if (context_.main != nullptr && context_.main->PositionOf(last)) return false;
    return group.first().worse || (!group.first().creep && !IsFix(group));
  }

  bool IsMuted(const Alert& alert) const {
    return std::ranges::none_of(alert.finding().movements(), [&](const v1::Movement& movement) {
      return IsTracked(scan_.tracked(), movement.subject(), movement.machine());
    });
  }

  std::string WhyGone(const Alert& alert) const {
    if (!MeasuredSpan(scan_.timeline(), alert.finding())) return "its commits have left the branch";
    if (IsMuted(alert)) return "its series are muted";
    return "the series no longer show a change past the threshold there";
  }

  void Withdraw(Alert& alert, const std::string& reason) const {
    Apply(events::NoLongerDetected{reason}, alert);
  }

  // Extends a range's start over the commits that nobody measured.
  void IncludeUnmeasured(v1::Range& range, const v1::Range& earlier) const {
    const bool same = range.base() == earlier.base() && range.last() == earlier.last();
    range.set_first(same ? earlier.first() : context_.first_suspect(range));
  }

  v1::Finding Describe(const ChangeGroup& group, const v1::Finding& known) const {
    v1::Finding finding = FindingOf(scan_, group, context_.now);
    IncludeUnmeasured(*finding.mutable_range(), known.range());
    if (finding.has_fix()) IncludeUnmeasured(*finding.mutable_fix(), known.fix());
    return finding;
  }

  events::Rerun RerunOf(bool possible) const {
    if (!context_.investigates) return events::Rerun::kNotWanted;
    return possible ? events::Rerun::kPossible : events::Rerun::kImpossible;
  }

  static bool IsFollowed(const Alert& alert) {
    return model::IsOpen(alert) || alert.state() == Alert::STATE_CLOSED;
  }

  void Update(Alert& alert, const ChangeGroup& group) const {
    const bool may_reopen =
        (alert.state() == Alert::STATE_WITHDRAWN || alert.state() == Alert::STATE_RECOVERED) &&
        scan_.IsStrong(group) && DeservesAlert(group);
    if (!IsFollowed(alert) && !may_reopen) return;
    // The regression may have come to light only since.
    if (alert.kind() == Alert::KIND_IMPROVEMENT && IsFix(group))
      return Withdraw(alert, "it only takes back an earlier regression");
    v1::Finding finding = Describe(group, alert.finding());
    if (scan_.MayMissRecovery(alert.finding())) KeepRecovery(scan_, alert.finding(), finding);
    finding.set_old(alert.finding().old());
    Apply(events::Detected{std::move(finding), RerunOf(scan_.CanRerun(group))}, alert);
  }

  void UpdateSettled(Alert& alert) const {
    const bool is_followed = IsFollowed(alert) || alert.state() == Alert::STATE_RECOVERED;
    if (scan_.focus().kind == ScanFocus::Kind::kSlowCreep || !is_followed ||
        alert.state() == Alert::STATE_SUSPECTED)
      return;
    if (IsMuted(alert)) return Withdraw(alert, WhyGone(alert));
    v1::Finding finding = SettledFinding(scan_, alert);
    if (finding.has_fix()) IncludeUnmeasured(*finding.mutable_fix(), alert.finding().fix());
    Apply(events::Detected{std::move(finding), RerunOf(alert.investigation() != 0)}, alert);
  }

  void UpdateConfirmed(Alert& alert) const {
    if (!IsFollowed(alert) && alert.state() != Alert::STATE_WITHDRAWN) return;
    std::set<const ChangeGroup*> groups;
    for (const v1::Movement& movement : alert.finding().movements()) {
      const std::optional<uint32_t> series = scan_.SeriesOf(movement);
      if (!series || !by_series_.contains(*series)) continue;
      for (const auto& [change, group] : by_series_.at(*series)) {
        if (coverage_.Covers(alert, *change)) groups.insert(group);
      }
    }
    std::optional<v1::Finding> finding = ConfirmedFinding(
        scan_, coverage_, alert, std::vector(groups.begin(), groups.end()), context_.now);
    if (!finding) return Withdraw(alert, WhyGone(alert));
    if (finding->has_fix()) IncludeUnmeasured(*finding->mutable_fix(), alert.finding().fix());
    Apply(events::Detected{*std::move(finding), RerunOf(true)}, alert);
  }

  Alert Raise(const ChangeGroup& group, bool suspected) const {
    Alert alert;
    alert.set_project(scan_.tracked().config().project());
    alert.set_branch(context_.branch);
    alert.set_kind(group.first().worse ? Alert::KIND_REGRESSION : Alert::KIND_IMPROVEMENT);
    const v1::Finding finding = Describe(group, {});
    Apply(events::Raised{finding, suspected, RerunOf(scan_.CanRerun(group)),
                         FirstOwner(scan_.tracked().config().settings(), finding)},
          alert);
    return alert;
  }

  const ChangeScan& scan_;
  std::span<const Alert> alerts_;
  const ReconcileContext& context_;
  const AlertCoverage coverage_;
  std::map<const ChangeGroup*, const Alert*> holders_;  // The one alert that reports each group.
  std::map<uint32_t, std::vector<std::pair<const SeriesChange*, const ChangeGroup*>>> by_series_;
};

}  // namespace

std::vector<v1::Alert> Reconcile(const ChangeScan& scan, std::span<const v1::Alert> alerts,
                                 const ReconcileContext& context) {
  return Reconciler(scan, alerts, context).Run();
}

std::string FirstOwner(const v1::Settings& settings, const v1::Finding& finding) {
  for (const v1::Movement& movement : finding.movements()) {
    const v1::Rule rule = config::RuleFor(settings.rules(), movement.subject().benchmark());
    if (!rule.owners().empty()) return rule.owners(0);
  }
  return "";
}

}  // namespace perflab::analyzer
