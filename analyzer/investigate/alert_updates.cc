#include "analyzer/investigate/alert_updates.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include "analyzer/alerts/reconcile_alerts.h"
#include "analyzer/experiment/experiment_result.h"
#include "google/protobuf/util/message_differencer.h"
#include "model/alert_lifecycle.h"
#include "model/alert_queries.h"

namespace perflab::analyzer {
namespace {

namespace events = model::alert_event;

using Movements = google::protobuf::RepeatedPtrField<v1::Movement>;

v1::Finding WithAddedSeries(const Movements& movements, v1::Finding finding) {
  std::set<std::string> known;
  for (const v1::Movement& one : finding.movements()) known.insert(SeriesKey(one));
  for (const v1::Movement& one : movements) {
    if (known.insert(SeriesKey(one)).second) *finding.add_movements() = one;
  }
  finding.set_series(finding.movements_size());
  return finding;
}

class AlertUpdater {
 public:
  AlertUpdater(const v1::Investigation& investigation, std::span<const v1::Alert> alerts,
               const v1::Settings& settings, absl::Time now)
      : investigation_(investigation),
        conclusion_(investigation.conclusion()),
        alerts_(alerts),
        settings_(settings),
        now_(now) {}

  std::vector<v1::Alert> ChangedAlerts(const v1::Alert& stored) {
    v1::Alert alert = stored;
    const bool ended = investigation_.state() != v1::STATE_RUNNING;
    if (conclusion_.confirmation() != v1::CONFIRMATION_UNSPECIFIED) {
      Confirm(alert, conclusion_.confirmation(), conclusion_.summary());
    } else if (ended) {
      Confirm(alert, v1::CONFIRMATION_IMPOSSIBLE,
              investigation_.problem().empty() ? "its investigation was stopped"
                                               : investigation_.problem());
    }
    if (ended && alert.change() == 0 && !conclusion_.changes().empty()) SplitByChange(alert);
    for (auto& [id, other] : merged_) changed_.push_back(std::move(other));
    if (!google::protobuf::util::MessageDifferencer::Equals(alert, stored))
      changed_.push_back(std::move(alert));
    return changed_;
  }

 private:
  void Apply(const model::AlertEvent& event, v1::Alert& alert) const {
    alert = model::NextAlert(std::move(alert), event, now_);
  }

  void Confirm(v1::Alert& alert, v1::Confirmation confirmation, const std::string& why) const {
    const v1::Finding finding =
        alert.finding().creep() ? alert.finding() : FindingWith(conclusion_.movements(), alert);
    Apply(events::ConfirmationDecided{confirmation, why, finding, FirstOwner(settings_, finding)},
          alert);
  }

  // The alert's finding, with these series in place of its own.
  v1::Finding FindingWith(const Movements& movements, const v1::Alert& alert) const {
    v1::Finding finding = alert.finding();
    finding.clear_movements();
    *finding.mutable_spared() = conclusion_.spared();
    *finding.mutable_widest() = investigation_.finding().widest();
    return WithAddedSeries(movements, std::move(finding));
  }

  events::ChangeLocated LocationOf(int index, const v1::Alert& alert) const {
    const v1::Change& change = conclusion_.changes(index);
    v1::Finding finding = FindingWith(change.movements(), alert);
    *finding.mutable_range() = change.landing();
    return {static_cast<uint32_t>(index + 1), change, finding};
  }

  // Gives the change's series to an open alert that has its culprit already. Returns that alert's
  // id, if there is one.
  std::optional<uint64_t> MergeIntoSameCulprit(const v1::Change& change, const v1::Alert& alert) {
    const auto same_culprit = std::ranges::find_if(alerts_, [&](const v1::Alert& other) {
      return change.has_culprit() && other.culprit() == change.culprit().id() &&
             other.id() != alert.id() && other.kind() == alert.kind() &&
             other.branch() == alert.branch() && model::IsOpen(other);
    });
    if (same_culprit == alerts_.end()) return std::nullopt;
    v1::Alert& merged = merged_.try_emplace(same_culprit->id(), *same_culprit).first->second;
    Apply(events::SeriesAdded{WithAddedSeries(change.movements(), merged.finding()), "",
                              alert.assignee()},
          merged);
    return same_culprit->id();
  }

  // The alert keeps the first change, and each other one gets an alert of its own.
  void SplitByChange(v1::Alert& alert) {
    for (int index = 1; index < conclusion_.changes_size(); ++index) {
      const v1::Change& change = conclusion_.changes(index);
      const bool exists = std::ranges::any_of(alerts_, [&](const v1::Alert& other) {
        return other.investigation() == investigation_.id() &&
               std::cmp_equal(other.change(), index + 1);
      });
      if (change.unchecked() || exists || MergeIntoSameCulprit(change, alert).has_value()) continue;
      v1::Alert& split = changed_.emplace_back();
      Apply(events::SplitOff{alert}, split);
      events::ChangeLocated located = LocationOf(index, split);
      located.owner = FirstOwner(settings_, located.finding);
      if (located.owner.empty()) located.owner = alert.assignee();
      Apply(located, split);
    }
    Apply(LocationOf(0, alert), alert);
    for (const v1::Change& change : conclusion_.changes()) {
      if (!change.unchecked()) continue;
      Apply(events::SeriesAdded{WithAddedSeries(change.movements(), alert.finding()),
                                absl::StrCat("did not get to check ", change.movements_size(),
                                             " of its series")},
            alert);
    }
    if (!model::IsOpen(alert)) return;
    if (const std::optional<uint64_t> same_culprit =
            MergeIntoSameCulprit(conclusion_.changes(0), alert))
      Apply(events::SameCulprit{*same_culprit}, alert);
  }

  const v1::Investigation& investigation_;
  const v1::Conclusion& conclusion_;
  std::span<const v1::Alert> alerts_;
  const v1::Settings& settings_;
  absl::Time now_;
  std::vector<v1::Alert> changed_;
  std::map<uint64_t, v1::Alert> merged_;
};

}  // namespace

std::vector<v1::Alert> AlertsAfter(const v1::Investigation& investigation,
                                   std::span<const v1::Alert> alerts, const v1::Settings& settings,
                                   absl::Time now) {
  const auto own = std::ranges::find(alerts, investigation.alert_id(), &v1::Alert::id);
  if (own == alerts.end() || own->investigation() != investigation.id()) return {};
  return AlertUpdater(investigation, alerts, settings, now).ChangedAlerts(*own);
}

}  // namespace perflab::analyzer
