#include "analyzer/alerts/reconcile.h"

#include <algorithm>
#include <map>

#include "analyzer/alerts/finding.h"
#include "common/config/settings.h"
#include "common/results/alerts.h"
#include "google/protobuf/util/message_differencer.h"

namespace perflab::analyzer {
namespace {

using v1::Alert;

// Enough of an alert's series to tell which group is its own.
constexpr int kSeriesThatVote = 200;

class Reconciler {
 public:
  Reconciler(const Survey& survey, const Surroundings& around) : survey_(survey), around_(around) {
    for (const Group& group : survey.groups()) {
      for (const Shift* shift : group.members)
        by_series_[shift->series].emplace_back(shift, &group);
    }
  }

  std::vector<Alert> Run(std::span<const Alert> alerts) {
    std::vector<const Group*> matches;
    std::map<const Group*, const Alert*> holders;
    for (const Alert& alert : alerts) {
      const Alert*& holder = holders[matches.emplace_back(GroupOf(alert))];
      if (holder == nullptr || RankOf(alert) < RankOf(*holder)) holder = &alert;
    }
    std::vector<Alert> changed;
    for (size_t at = 0; at < alerts.size(); ++at) {
      Alert alert = alerts[at];
      if (matches[at] == nullptr) {
        Withdraw(alert, WhyGone(alert));
      } else if (const Alert* holder = holders[matches[at]]; holder != &alerts[at]) {
        Withdraw(alert, absl::StrCat("it is the same change as alert ", holder->id()));
      } else {
        Update(alert, *matches[at]);
      }
      if (!google::protobuf::util::MessageDifferencer::Equals(alert, alerts[at]))
        changed.push_back(std::move(alert));
    }
    std::vector<const Group*> fresh;
    for (const Group& group : survey_.groups()) {
      if (survey_.IsStrong(group) && !holders.contains(&group) && IsNews(group))
        fresh.push_back(&group);
    }
    std::ranges::stable_sort(fresh, {}, [](const Group* one) { return one->place.Likely().last; });
    for (const Group* group : fresh) changed.push_back(Raise(*group));
    return changed;
  }

 private:
  // Of two alerts for one change, the older stays, unless it has already given way.
  static int RankOf(const Alert& alert) {
    return alert.state() == Alert::STATE_WITHDRAWN || alert.state() == Alert::STATE_DUPLICATE ? 1
                                                                                              : 0;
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
    if (!SpanOf(survey_.line(), alert.finding().range())) return "its commits have left the branch";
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

  v1::Finding Describe(const Group& group, const v1::Finding& known) const {
    v1::Finding finding = FindingOf(survey_, group, around_.now);
    const auto complete = [&](v1::Range& range, const v1::Range& earlier) {
      const bool same = range.base() == earlier.base() && range.last() == earlier.last();
      range.set_first(same ? earlier.first() : around_.first_suspect(range));
    };
    complete(*finding.mutable_range(), known.range());
    if (finding.has_fix()) complete(*finding.mutable_fix(), known.fix());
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
    *alert.mutable_finding() = finding;
    if (withdrawn || recovered) {
      alert.set_state(Alert::STATE_OPEN);
      Tell(alert, "opened it again: " + Summary(finding));
    } else if (Summary(finding) != Summary(earlier) && !finding.creep()) {
      Tell(alert, "now finds " + Summary(finding));
    }
    if (finding.has_fix() && (withdrawn || !earlier.has_fix())) Recover(alert);
  }

  Alert Raise(const Group& group) const {
    Alert alert;
    alert.set_project(survey_.tracked().config().project());
    alert.set_branch(around_.branch);
    alert.set_kind(group.first().worse ? Alert::KIND_REGRESSION : Alert::KIND_IMPROVEMENT);
    alert.set_state(Alert::STATE_OPEN);
    *alert.mutable_finding() = Describe(group, {});
    Tell(alert, "raised it: " + Summary(alert.finding()));
    for (const v1::Movement& movement : alert.finding().movements()) {
      const v1::Rule rule = config::RuleFor(survey_.tracked().config().settings().rules(),
                                            movement.subject().benchmark());
      if (rule.owners().empty()) continue;
      alert.set_assignee(rule.owners(0));
      break;
    }
    if (alert.finding().has_fix()) Recover(alert);
    return alert;
  }

  const Survey& survey_;
  const Surroundings& around_;
  std::map<uint32_t, std::vector<std::pair<const Shift*, const Group*>>> by_series_;
};

}  // namespace

std::vector<v1::Alert> Reconcile(const Survey& survey, std::span<const v1::Alert> alerts,
                                 const Surroundings& around) {
  return Reconciler(survey, around).Run(alerts);
}

}  // namespace perflab::analyzer
