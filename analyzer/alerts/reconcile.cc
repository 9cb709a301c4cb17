#include "analyzer/alerts/reconcile.h"

#include <algorithm>
#include <map>

#include <set>
#include "analyzer/alerts/claims.h"
#include "analyzer/alerts/finding.h"
#include "analyzer/alerts/pinned.h"
#include "common/config/settings.h"
#include "common/results/alerts.h"
#include "google/protobuf/util/message_differencer.h"

namespace perflab::analyzer {
namespace {

using v1::Alert;

// Enough of an alert's series to tell which group is its own.
constexpr int kSeriesThatVote = 200;
// So that a noisy machine cannot keep the lab busy with paired runs.
constexpr int kMostSuspected = 3;
constexpr uint32_t kOldestHint = 30;

class Reconciler {
 public:
  Reconciler(const Survey& survey, std::span<const Alert> alerts, const Surroundings& around)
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
      if (!FollowsSeries(alert)) {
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
      if (survey_.IsStrong(group) && !holders_.contains(&group) && IsNews(group) &&
          !claims_.IsHeldBack(group))
        fresh.push_back(&group);
    }
    std::ranges::stable_sort(fresh, {}, [](const Group* one) { return one->place.Likely().last; });
    for (const Group* group : fresh) changed.push_back(Raise(*group, Alert::STATE_OPEN));
    for (const Group& hints : Hints()) changed.push_back(Raise(hints, Alert::STATE_SUSPECTED));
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
    for (const Group& group : survey_.groups()) {
      const uint32_t place = group.place.Likely().last;
      const bool current = std::ranges::any_of(group.members, [&](const Shift* shift) {
        return shift->fresh || (shift->clear && !shift->undone &&
                                place + kOldestHint >= survey_.line().revisions.size());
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

  void Tell(Alert& alert, const std::string& text) const {
    results::AddEvent(alert, results::kLabActor, text, around_.now);
  }

  // The group in which most of the alert's series move at about its place.
  const Group* GroupOf(const Alert& alert) const {
    const v1::Finding& finding = alert.finding();
    const std::optional<Span> span = SpanOf(survey_.line(), finding.range());
    if (!span) return nullptr;
    std::map<const Group*, double> votes;
    for (int at = 0; at < std::min(finding.movements_size(), kSeriesThatVote); ++at) {
      const std::optional<uint32_t> series = survey_.SeriesOf(finding.movements(at));
      if (!series || !by_series_.contains(*series)) continue;
      for (const auto& [shift, group] : by_series_.at(*series)) {
        if (shift->worse == (alert.kind() == Alert::KIND_REGRESSION) &&
            shift->place.reach().Overlaps(*span))
          votes[group] +=
              (shift->creep == finding.creep() ? 1 : 0.1) / (1 + shift->place.LeastCostIn(*span));
      }
    }
    if (votes.empty()) return nullptr;
    return std::ranges::max_element(votes, {}, [](const auto& one) { return one.second; })->first;
  }

  // A fix closes its regression's alert, and needs none of its own. Nor does a gain that creeps.
  bool IsNews(const Group& group) const {
    const std::string& last = survey_.line().revisions[group.place.Likely().last].id();
    if (around_.main != nullptr && around_.main->PositionOf(last)) return false;
    const size_t undoing = std::ranges::count_if(group.members, &Shift::undoes);
    return group.first().worse || (!group.first().creep && 2 * undoing < group.members.size());
  }

  std::string WhyGone(const Alert& alert) const {
    const auto is_tracked = [&](const v1::Movement& movement) {
      return IsTracked(survey_.tracked(), movement.subject(), movement.machine());
    };
    if (!SpanOf(survey_.line(), MeasuredRange(survey_.line(), alert.finding())))
      return "its commits have left the branch";
    if (std::ranges::none_of(alert.finding().movements(), is_tracked))
      return "its series are muted";
    return "the series no longer show a change past the threshold there";
  }

  // Only the first time, so that a person can open it again.
  void Withdraw(Alert& alert, const std::string& reason) const {
    if (!results::IsOpen(alert) || alert.finding().gone()) return;
    alert.mutable_finding()->set_gone(true);
    alert.set_state(Alert::STATE_WITHDRAWN);
    Tell(alert, "withdrew it: " + reason);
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

  static std::string Summary(const v1::Finding& finding) {
    return absl::StrCat(finding.series(), " series at ", results::RangeText(finding.range()), "; ",
                        finding.scope());
  }

  void Recover(Alert& alert) const {
    alert.set_state(Alert::STATE_RECOVERED);
    Tell(alert, "closed it: the series came back at " + results::RangeText(alert.finding().fix()));
  }

  void Update(Alert& alert, const Group& group) const {
    const bool withdrawn = alert.state() == Alert::STATE_WITHDRAWN;
    const bool recovered = alert.state() == Alert::STATE_RECOVERED;
    const bool followed = results::IsOpen(alert) || alert.state() == Alert::STATE_CLOSED;
    if (!followed && !((withdrawn || recovered) && survey_.IsStrong(group) && IsNews(group)))
      return;
    const v1::Finding earlier = alert.finding();
    v1::Finding finding = Describe(group, earlier);
    if (recovered && finding.has_fix()) return;
    finding.set_old(earlier.old());
    Show(finding, alert);
    if (!followed && results::IsOpen(alert)) AskForRun(group, alert);
  }

  void UpdatePinned(Alert& alert) const {
    const bool withdrawn = alert.state() == Alert::STATE_WITHDRAWN;
    if (!results::IsOpen(alert) && alert.state() != Alert::STATE_CLOSED && !withdrawn) return;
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
    Show(*finding, alert);
  }

  // Gives the alert a new finding, and the state that follows from it.
  void Show(const v1::Finding& finding, Alert& alert) const {
    const bool withdrawn = alert.state() == Alert::STATE_WITHDRAWN;
    const v1::Finding earlier = std::exchange(*alert.mutable_finding(), finding);
    if (withdrawn || alert.state() == Alert::STATE_RECOVERED) {
      alert.set_state(Alert::STATE_OPEN);
      Tell(alert, "opened it again: " + Summary(finding));
    } else if (Summary(finding) != Summary(earlier) && !finding.creep()) {
      Tell(alert, "now finds " + Summary(finding));
    }
    if (finding.has_fix() && (withdrawn || !earlier.has_fix())) Recover(alert);
  }

  void AskForRun(const Group& group, Alert& alert) const {
    if (!around_.investigates) return;
    alert.clear_investigation();
    const bool possible = survey_.CanRerun(group);
    alert.set_confirmation(possible ? v1::CONFIRMATION_PENDING : v1::CONFIRMATION_IMPOSSIBLE);
    if (!possible) Tell(alert, "relies on the series, as imported results cannot be run again");
  }

  Alert Raise(const Group& group, Alert::State state) const {
    Alert alert;
    alert.set_project(survey_.tracked().config().project());
    alert.set_branch(around_.branch);
    alert.set_kind(group.first().worse ? Alert::KIND_REGRESSION : Alert::KIND_IMPROVEMENT);
    alert.set_state(state);
    *alert.mutable_finding() = Describe(group, {});
    Tell(alert,
         (state == Alert::STATE_OPEN ? "raised it: " : "suspects ") + Summary(alert.finding()));
    alert.set_assignee(FirstOwner(survey_.tracked().config().settings(), alert.finding()));
    alert.finding().has_fix() ? Recover(alert) : AskForRun(group, alert);
    return alert;
  }

  const Survey& survey_;
  std::span<const Alert> alerts_;
  const Surroundings& around_;
  const Claims claims_;
  std::map<const Group*, const Alert*> holders_;
  std::map<uint32_t, std::vector<std::pair<const Shift*, const Group*>>> by_series_;
};

}  // namespace

std::vector<v1::Alert> Reconcile(const Survey& survey, std::span<const v1::Alert> alerts,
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
