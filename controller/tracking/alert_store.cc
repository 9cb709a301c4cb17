#include "controller/tracking/alert_store.h"

#include <set>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "controller/store/audit.h"
#include "controller/store/records.h"
#include "controller/tracking/triage_rules.h"
#include "model/alert_lifecycle.h"
#include "model/alert_queries.h"

namespace perflab::controller {
namespace {

void PutAlert(v1::Alert& alert, Batch& batch) {
  alert.set_version(alert.version() + 1);
  batch.Put(Key(Table::kAlert, alert.project(), alert.id()), alert);
}

}  // namespace

absl::StatusOr<v1::Alert> AlertStore::Get(uint64_t id) const {
  ASSIGN_OR_RETURN(const auto project, store_.FindBytes(Key(Table::kAlertProject, id)));
  if (!project) return NotFound("there is no alert ", id, "; `perflab alerts` lists them");
  return store_.Get<v1::Alert>(Key(Table::kAlert, *project, id));
}

absl::StatusOr<v1::Alert> AlertStore::Save(const v1::SaveAlertRequest& request) {
  const std::lock_guard lock(mutex_);
  v1::Alert alert = request.alert();
  RETURN_IF_ERROR(RequireProject(store_, alert.project()));
  RETURN_IF_ERROR(feed_.RequireLeader(request.analyzer()));
  Batch batch;
  // Detection must run again once an experiment has reached a conclusion about the alert.
  bool concluded = alert.change() != 0;
  if (alert.id() == 0) {
    ASSIGN_OR_RETURN(const uint64_t id, store_.NextId("alert"));
    alert.set_id(id);
    batch.PutBytes(Key(Table::kAlertProject, id), alert.project());
  } else {
    ASSIGN_OR_RETURN(const v1::Alert stored, Get(alert.id()));
    if (stored.version() != alert.version() || stored.project() != alert.project())
      return absl::AbortedError(absl::StrCat("alert ", alert.id(), " has changed meanwhile"));
    concluded = stored.confirmation() != alert.confirmation() || stored.change() != alert.change();
  }
  PutAlert(alert, batch);
  RETURN_IF_ERROR(store_.Write(std::move(batch)));
  if (concluded) {
    feed_.NoteSettings(alert.project());
  } else {
    feed_.NoteAlerts(alert.project());
  }
  return alert;
}

absl::StatusOr<v1::ListAlertsResponse> AlertStore::Triage(const v1::TriageRequest& request,
                                                          const std::string& actor) {
  RETURN_IF_ERROR(CheckTriage(request));
  const std::lock_guard lock(mutex_);
  if (request.duplicate_of() != 0) {
    ASSIGN_OR_RETURN(const v1::Alert original, Get(request.duplicate_of()));
    if (original.state() == v1::Alert::STATE_DUPLICATE)
      return BadInput("alert ", original.id(), " is itself a ", model::StateText(original));
  }
  v1::ListAlertsResponse changed;
  Batch batch;
  for (const uint64_t id : std::set(request.ids().begin(), request.ids().end())) {
    ASSIGN_OR_RETURN(v1::Alert alert, Get(id));
    if (!request.note().empty() && model::CountNotes(alert) >= model::kMostNotes)
      return BadInput("alert ", id, " has the limit of ", model::kMostNotes, " notes");
    alert = model::NextAlert(std::move(alert), model::alert_event::Triaged{request, actor},
                             absl::Now());
    PutAlert(alert, batch);
    *changed.add_alerts() = model::Brief(std::move(alert));
  }
  RETURN_IF_ERROR(WriteAudited(store_, std::move(batch), actor, "alert.triage",
                               absl::StrJoin(request.ids(), " ")));
  for (const v1::Alert& alert : changed.alerts()) feed_.NoteSettings(alert.project());
  return changed;
}

absl::Status AlertStore::Attach(const v1::Investigation& investigation, Batch batch) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(v1::Alert alert, Get(investigation.alert_id()));
  const model::alert_event::InvestigationStarted started{
      investigation.id(), investigation.automatic() ? model::kLabActor : investigation.creator()};
  alert = model::NextAlert(std::move(alert), started, absl::Now());
  PutAlert(alert, batch);
  return store_.Write(std::move(batch));
}

}  // namespace perflab::controller
