#include "controller/tracking/investigation_store.h"

#include "common/protocol/time.h"
#include "common/text/escape.h"
#include "controller/planning/fan_out.h"
#include "controller/registry/project_secrets.h"
#include "controller/store/audit.h"
#include "controller/store/records.h"
#include "model/alert_queries.h"

namespace perflab::controller {
namespace {

constexpr int kMostSuspects = 20;

void PutInvestigation(v1::Investigation& investigation, Batch& batch) {
  investigation.set_version(investigation.version() + 1);
  batch.Put(Key(Table::kInvestigation, investigation.project(), investigation.id()), investigation);
}

}  // namespace

absl::StatusOr<v1::RunRequest> InvestigationStore::ResolveEnds(const v1::RunRequest& request,
                                                               bool explain) {
  if (request.arms_size() != 2 || request.has_pull_request() || request.has_inspection() ||
      (!explain && !request.arms(0).configuration().empty()))
    return BadInput("an investigation needs an alert, or a good and a bad revision");
  ASSIGN_OR_RETURN(v1::Run run, AcceptRequest(request));
  RETURN_IF_ERROR(RequireSecrets(store_, run.request().config()));
  RETURN_IF_ERROR(revisions_.ResolveRun(run));
  if (explain) return run.request();
  const v1::Revision& good = run.request().arms(0).revision();
  const v1::Revision& bad = run.request().arms(1).revision();
  if (good.kind() == v1::Revision::KIND_LABEL || bad.kind() == v1::Revision::KIND_LABEL)
    return NotFound("the good and the bad revision must both be commits of the repository");
  const Mirror& mirror = revisions_.MirrorOf(request.config().project());
  if (good.id() != bad.id() && mirror.Precedes(bad.id(), good.id())) {
    return BadInput(text::Quoted(bad.name()), " comes before ", text::Quoted(good.name()),
                    "; give the older one as --good");
  }
  return run.request();
}

absl::StatusOr<std::string> InvestigationStore::ResolveSuspect(const std::string& project,
                                                               const v1::Range& range,
                                                               const std::string& name) {
  const Mirror& mirror = revisions_.MirrorOf(project);
  const std::optional<v1::Revision> suspect = mirror.Find(name);
  if (suspect && mirror.Precedes(suspect->id(), range.last()) &&
      !mirror.Precedes(suspect->id(), range.base()))
    return suspect->id();
  return NotFound("the suspect ", text::Quoted(name), " is not a commit after ",
                  model::ShortId(range.base()), " and up to ", model::ShortId(range.last()));
}

absl::StatusOr<v1::Investigation> InvestigationStore::Start(const v1::Investigation& asked,
                                                            const std::string& actor) {
  if (asked.suspects_size() > kMostSuspects)
    return BadInput("name at most ", kMostSuspects, " suspects");
  if ((asked.explain() || asked.sweep()) &&
      (asked.alert_id() != 0 || asked.explain() == asked.sweep()))
    return BadInput("an explanation and a sweep each take two revisions, and no alert");
  RETURN_IF_ERROR(store_.CheckSpace());
  v1::Investigation started;
  v1::Alert alert;
  v1::Range range;
  if (asked.alert_id() != 0) {
    ASSIGN_OR_RETURN(alert, alerts_.Get(asked.alert_id()));
    started.set_project(alert.project());
    range = alert.finding().widest();
  } else {
    ASSIGN_OR_RETURN(*started.mutable_request(), ResolveEnds(asked.request(), asked.explain()));
    started.set_project(started.request().config().project());
    range.set_base(started.request().arms(0).revision().id());
    range.set_last(started.request().arms(1).revision().id());
  }
  for (const std::string& name : asked.suspects()) {
    ASSIGN_OR_RETURN(*started.add_suspects(), ResolveSuspect(started.project(), range, name));
  }
  if (alert.investigation() != 0) RETURN_IF_ERROR(Cancel(alert.investigation(), actor).status());

  ASSIGN_OR_RETURN(const uint64_t id, store_.NextId("investigation"));
  started.set_id(id);
  started.set_creator(actor);
  *started.mutable_create_time() = protocol::ToProto(absl::Now());
  started.set_state(v1::STATE_RUNNING);
  started.set_alert_id(asked.alert_id());
  if (asked.has_budget()) *started.mutable_budget() = asked.budget();
  started.set_skip_evidence(asked.skip_evidence());
  started.set_explain(asked.explain());
  started.set_sweep(asked.sweep());
  started.set_automatic(asked.automatic());
  Batch batch;
  RETURN_IF_ERROR(EnsureProject(store_, started.project(), batch));
  batch.PutBytes(Key(Table::kInvestigationProject, id), started.project());
  PutInvestigation(started, batch);
  RETURN_IF_ERROR(asked.alert_id() != 0
                      ? alerts_.Attach(started, std::move(batch))
                      : WriteAudited(store_, std::move(batch), actor, "investigation.start",
                                     absl::StrCat(id, " of ", started.project())));
  feed_.NoteAlerts(started.project());
  return started;
}

absl::StatusOr<v1::Investigation> InvestigationStore::Get(uint64_t id) const {
  ASSIGN_OR_RETURN(const auto project, store_.FindBytes(Key(Table::kInvestigationProject, id)));
  if (!project)
    return NotFound("there is no investigation ", id, "; `perflab bisect --list` lists them");
  return store_.Get<v1::Investigation>(Key(Table::kInvestigation, *project, id));
}

absl::StatusOr<v1::Investigation> InvestigationStore::Cancel(uint64_t id,
                                                             const std::string& actor) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(v1::Investigation investigation, Get(id));
  if (investigation.state() != v1::STATE_RUNNING) return investigation;
  investigation.set_state(v1::STATE_CANCELLED);
  Batch batch;
  PutInvestigation(investigation, batch);
  RETURN_IF_ERROR(
      WriteAudited(store_, std::move(batch), actor, "investigation.cancel", absl::StrCat(id)));
  feed_.NoteAlerts(investigation.project());
  for (const v1::Experiment& experiment : investigation.experiments()) {
    if (experiment.outcome().empty())
      RETURN_IF_ERROR(dispatcher_.Cancel(experiment.run_id(), actor));
  }
  return investigation;
}

absl::StatusOr<v1::Investigation> InvestigationStore::Save(
    const v1::SaveInvestigationRequest& request) {
  const std::lock_guard lock(mutex_);
  v1::Investigation investigation = request.investigation();
  ASSIGN_OR_RETURN(const v1::Investigation stored, Get(investigation.id()));
  RETURN_IF_ERROR(feed_.RequireLeader(request.analyzer()));
  if (stored.version() != investigation.version() || stored.project() != investigation.project())
    return absl::AbortedError(
        absl::StrCat("investigation ", stored.id(), " has changed meanwhile"));
  Batch batch;
  PutInvestigation(investigation, batch);
  RETURN_IF_ERROR(store_.Write(std::move(batch)));
  return investigation;
}

}  // namespace perflab::controller
