#include "analyzer/investigate/verdicts.h"

#include <algorithm>
#include <map>
#include <set>
#include "analyzer/alerts/reconcile.h"
#include "analyzer/investigate/outcome.h"
#include "common/results/alerts.h"
#include "google/protobuf/util/message_differencer.h"

namespace perflab::analyzer {
namespace {

using Movements = google::protobuf::RepeatedPtrField<v1::Movement>;

void AddMissing(const Movements& movements, v1::Finding& finding) {
  std::set<std::string> known;
  for (const v1::Movement& one : finding.movements()) known.insert(SeriesKey(one));
  for (const v1::Movement& one : movements) {
    if (known.insert(SeriesKey(one)).second) *finding.add_movements() = one;
  }
  finding.set_series(finding.movements_size());
}

class Verdicts {
 public:
  Verdicts(const v1::Investigation& investigation, std::span<const v1::Alert> alerts,
           const v1::Settings& settings, absl::Time now)
      : investigation_(investigation),
        conclusion_(investigation.conclusion()),
        alerts_(alerts),
        settings_(settings),
        now_(now) {}

  std::vector<v1::Alert> For(const v1::Alert& stored) {
    v1::Alert alert = stored;
    const bool ended = investigation_.state() != v1::STATE_RUNNING;
    if (conclusion_.confirmation() != v1::CONFIRMATION_UNSPECIFIED) {
      Confirm(alert, conclusion_.confirmation(), conclusion_.summary());
    } else if (ended) {
      Confirm(alert, v1::CONFIRMATION_IMPOSSIBLE, "its investigation was stopped");
    }
    if (ended && alert.change() == 0 && !conclusion_.changes().empty()) Divide(alert);
    for (auto& [id, other] : merged_) changed_.push_back(std::move(other));
    if (!google::protobuf::util::MessageDifferencer::Equals(alert, stored))
      changed_.push_back(std::move(alert));
    return changed_;
  }

 private:
  void Tell(v1::Alert& alert, const std::string& text) const {
    results::AddEvent(alert, results::kLabActor, text, now_);
  }

  void Confirm(v1::Alert& alert, v1::Confirmation confirmation, const std::string& why) const {
    const bool impossible = confirmation == v1::CONFIRMATION_IMPOSSIBLE;
    if (alert.confirmation() == confirmation ||
        (impossible && alert.confirmation() == v1::CONFIRMATION_CONFIRMED))
      return;
    const bool suspected = alert.state() == v1::Alert::STATE_SUSPECTED;
    alert.set_confirmation(confirmation);
    if (confirmation == v1::CONFIRMATION_REFUTED) {
      const bool open = results::IsOpen(alert);
      if (open) alert.set_state(v1::Alert::STATE_NOISE);
      Tell(alert, (open ? "closed it as noise: " : "refuted it: ") + why);
    } else if (impossible) {
      if (suspected) alert.set_state(v1::Alert::STATE_WITHDRAWN);
      Tell(alert, absl::StrCat("could not confirm it, and ", suspected ? "waits for" : "relies on",
                               " the series: ", why));
    } else {
      if (!alert.finding().creep()) Pin(conclusion_.movements(), alert);
      if (suspected) {
        alert.set_state(v1::Alert::STATE_OPEN);
        alert.set_assignee(FirstOwner(settings_, alert.finding()));
      }
      Tell(alert, "confirmed it: " + why);
    }
  }

  void Pin(const Movements& movements, v1::Alert& alert) const {
    v1::Finding& finding = *alert.mutable_finding();
    finding.clear_movements();
    AddMissing(movements, finding);
    *finding.mutable_spared() = conclusion_.spared();
    *finding.mutable_widest() = investigation_.finding().widest();
  }

  void Assign(int index, v1::Alert& alert) const {
    const v1::Change& change = conclusion_.changes(index);
    Pin(change.movements(), alert);
    *alert.mutable_finding()->mutable_range() = change.landing();
    alert.set_change(index + 1);
    alert.set_culprit(change.culprit().id());
    Tell(alert, change.has_culprit()
                    ? absl::StrCat("found the culprit: ", results::ShortId(alert.culprit()), " ",
                                   change.culprit().subject())
                    : absl::StrCat("found no culprit within ", results::RangeText(change.range()),
                                   ": ", change.reason()));
  }

  // Gives the change's series to an open alert that has its culprit already, if there is one.
  uint64_t MergeIntoTwin(const v1::Change& change, const v1::Alert& alert) {
    const auto twin = std::ranges::find_if(alerts_, [&](const v1::Alert& other) {
      return change.has_culprit() && other.culprit() == change.culprit().id() &&
             other.id() != alert.id() && other.kind() == alert.kind() &&
             other.branch() == alert.branch() && results::IsOpen(other);
    });
    if (twin == alerts_.end()) return 0;
    AddMissing(change.movements(),
               *merged_.try_emplace(twin->id(), *twin).first->second.mutable_finding());
    return twin->id();
  }

  // The alert keeps the first change, and each other one gets an alert of its own.
  void Divide(v1::Alert& alert) {
    for (int index = 1; index < conclusion_.changes_size(); ++index) {
      const v1::Change& change = conclusion_.changes(index);
      const bool exists = std::ranges::any_of(alerts_, [&](const v1::Alert& other) {
        return other.investigation() == investigation_.id() &&
               std::cmp_equal(other.change(), index + 1);
      });
      if (change.unchecked() || exists || MergeIntoTwin(change, alert) != 0) continue;
      v1::Alert& split = changed_.emplace_back();
      split.set_project(alert.project());
      split.set_branch(alert.branch());
      split.set_kind(alert.kind());
      split.set_state(v1::Alert::STATE_OPEN);
      split.set_confirmation(v1::CONFIRMATION_CONFIRMED);
      split.set_investigation(investigation_.id());
      *split.mutable_finding() = alert.finding();
      Tell(split, absl::StrCat("split it off alert ", alert.id()));
      Assign(index, split);
      split.set_assignee(FirstOwner(settings_, split.finding()));
    }
    Assign(0, alert);
    for (const v1::Change& change : conclusion_.changes()) {
      if (!change.unchecked()) continue;
      AddMissing(change.movements(), *alert.mutable_finding());
      Tell(alert, absl::StrCat("did not get to check ", change.movements_size(), " of its series"));
    }
    if (!results::IsOpen(alert)) return;
    if (const uint64_t twin = MergeIntoTwin(conclusion_.changes(0), alert); twin != 0) {
      alert.set_state(v1::Alert::STATE_DUPLICATE);
      alert.set_duplicate_of(twin);
      Tell(alert, absl::StrCat("closed it: alert ", twin, " has the same culprit"));
    }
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
  return Verdicts(investigation, alerts, settings, now).For(*own);
}

}  // namespace perflab::analyzer
