#include "analyzer/tracker/stored_alerts.h"

#include "common/system/log.h"

namespace perflab::analyzer {

absl::StatusOr<std::vector<v1::Alert>> StoredAlerts::Load(const Filter& wanted) {
  ASSIGN_OR_RETURN(const std::vector<v1::Alert> briefs,
                   controller_.Alerts(project_, /*whole=*/false));
  std::map<uint64_t, v1::Alert> earlier = std::exchange(known_, {});
  std::vector<v1::Alert> alerts;
  for (const v1::Alert& brief : briefs) {
    if (brief.branch() != branch_ || !wanted(brief)) continue;
    v1::Alert& whole = known_[brief.id()] = std::move(earlier[brief.id()]);
    if (whole.version() != brief.version()) {
      ASSIGN_OR_RETURN(whole, controller_.Alert(brief.id()));
    }
    alerts.push_back(whole);
  }
  return alerts;
}

absl::Status StoredAlerts::Save(const v1::Alert& alert) {
  ASSIGN_OR_RETURN(const v1::Alert saved, controller_.Save(alert));
  known_[saved.id()] = saved;
  if (alert.id() != 0) return absl::OkStatus();
  system::LogEvent(
      absl::StrCat("alert ", saved.id(), " of ", project_, ": ", saved.events(0).text()),
      {{"action", "alert.raise"}, {"alert", absl::StrCat(saved.id())}});
  return absl::OkStatus();
}

absl::StatusOr<std::string> StoredAlerts::FirstSuspect(const v1::Range& range) {
  ASSIGN_OR_RETURN(const v1::Commits suspects, controller_.Commits(project_, range));
  return suspects.commits().empty() ? range.first() : suspects.commits(0).id();
}

}  // namespace perflab::analyzer
