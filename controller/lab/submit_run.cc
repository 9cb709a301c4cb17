#include "controller/lab/submit_run.h"

#include "controller/planning/fan_out.h"
#include "controller/registry/project_secrets.h"
#include "controller/store/records.h"

namespace perflab::controller {

absl::StatusOr<uint64_t> SubmitRunAs(LabState& lab, const std::string& submitter,
                                     const v1::RunRequest& request, const std::string& digest,
                                     uint64_t only_machine) {
  ASSIGN_OR_RETURN(const auto earlier, FindSubmission(lab.store, request, submitter, digest));
  if (earlier) return *earlier;

  const std::string& project = request.config().project();
  const auto no_deletion = lab.LockAgainstDeletion(project);
  RETURN_IF_ERROR(lab.store.CheckSpace());
  ASSIGN_OR_RETURN(v1::Run run, AcceptRequest(request));
  RETURN_IF_ERROR(RequireSecrets(lab.store, run.request().config()));
  RETURN_IF_ERROR(lab.revisions.ResolveRun(run));
  run.set_purpose(PurposeOf(run.request()));
  run.set_submitter(submitter);
  ASSIGN_OR_RETURN(const std::vector<v1::Job> jobs,
                   FanOut(run, DescribeMachines(lab), only_machine));
  run.mutable_jobs()->Add(jobs.begin(), jobs.end());

  const std::lock_guard pull_requests_lock(lab.projects[project].pull_requests);
  ASSIGN_OR_RETURN(const auto outdated,
                   lab.store.Find<v1::PendingPullRequest>(
                       Key(Table::kPullRequest, project, request.pull_request().number())));
  if (outdated && request.pull_request().comment() == 0)
    RETURN_IF_ERROR(lab.dispatcher.Cancel(outdated->run_id(), submitter));
  const bool is_new = !HasProject(lab.store, project).value_or(false);
  ASSIGN_OR_RETURN(const uint64_t id, lab.dispatcher.Enqueue(std::move(run), digest));
  if (is_new) lab.feed.NoteSettings(project);
  if (request.has_pull_request()) lab.feed.NoteAlerts(project);
  return id;
}

std::vector<v1::Machine> DescribeMachines(LabState& lab) {
  std::vector<v1::Machine> machines = lab.machines.All();
  for (v1::Machine& machine : machines) lab.dispatcher.Describe(machine);
  return machines;
}

}  // namespace perflab::controller
