#include "controller/store/records.h"

#include <algorithm>

#include <map>
#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"
#include "model/run_queries.h"
#include "perflab/v1/store.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {
namespace {

v1::State StateOfRun(const v1::Run& run) {
  const auto count = [&](v1::State state) {
    return std::ranges::count(run.jobs(), state, &v1::Job::state);
  };
  if (count(v1::STATE_QUEUED) > 0 &&
      count(v1::STATE_QUEUED) + count(v1::STATE_SKIPPED) == run.jobs_size())
    return v1::STATE_QUEUED;
  if (count(v1::STATE_QUEUED) + count(v1::STATE_RUNNING) > 0) return v1::STATE_RUNNING;
  if (count(v1::STATE_CANCELLED) > 0) return v1::STATE_CANCELLED;
  // One machine alone may rightly have none of the benchmarks, as in a sharded run.
  const auto unmatched = std::ranges::count_if(run.jobs(), &v1::Job::nothing_matched);
  const bool found_nothing = unmatched > 0 && unmatched == count(v1::STATE_SUCCEEDED);
  return count(v1::STATE_FAILED) > 0 || found_nothing ? v1::STATE_FAILED : v1::STATE_SUCCEEDED;
}

absl::Status PutIfNew(const Store& store, const std::string& key,
                      const google::protobuf::MessageLite& record, Batch& batch) {
  ASSIGN_OR_RETURN(const bool stored, store.Contains(key));
  if (!stored) batch.Put(key, record);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<bool> HasProject(const Store& store, const std::string& project) {
  return store.Contains(Key(Table::kProject, project));
}

absl::Status RequireProject(const Store& store, const std::string& project) {
  ASSIGN_OR_RETURN(const bool exists, HasProject(store, project));
  if (exists) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto projects, store.All<v1::Project>(Key(Table::kProject)));
  std::vector<std::string> names;
  std::ranges::transform(projects, std::back_inserter(names), &v1::Project::name);
  return NotFound("unknown project ", text::Quoted(project), "; ", text::Suggest(project, names));
}

absl::Status EnsureProject(const Store& store, const std::string& project, Batch& batch) {
  ASSIGN_OR_RETURN(const bool deleted, store.Contains(Key(Table::kDeletion, project)));
  if (deleted) {
    return Failure("project ", text::Quoted(project),
                   " is being deleted; wait for `perflab project delete`, or run it again");
  }
  v1::Project record;
  record.set_name(project);
  *record.mutable_create_time() = protocol::ToProto(absl::Now());
  return PutIfNew(store, Key(Table::kProject, project), record, batch);
}

absl::StatusOr<v1::Branch> BranchNamed(const Store& store, const std::string& project,
                                       const std::string& name) {
  ASSIGN_OR_RETURN(const auto branches, store.All<v1::Branch>(Key(Table::kBranch, project)));
  for (const v1::Branch& branch : branches) {
    if (name.empty() ? branch.main() : branch.name() == name) return branch;
  }
  v1::Branch unknown;
  unknown.set_name(name);
  return unknown;
}

absl::Status PutNewRun(const Store& store, v1::Run run, const std::string& digest, Batch& batch) {
  const std::string& project = run.request().config().project();
  const uint64_t order = keys::NewestFirst(run.id());
  v1::RunId reference;
  reference.set_id(run.id());
  RETURN_IF_ERROR(EnsureProject(store, project, batch));
  batch.Put(Key(Table::kRunByRevision, project, "", order), reference);
  for (const v1::Arm& arm : run.request().arms()) {
    const v1::Revision& revision = arm.revision();
    batch.Put(Key(Table::kRunByRevision, project, revision.id(), order), reference);
    RETURN_IF_ERROR(
        PutIfNew(store, Key(Table::kRevision, project, revision.id()), revision, batch));
  }
  if (!run.request().request_id().empty()) {
    v1::Submission submission;
    submission.set_run_id(run.id());
    submission.set_digest(digest);
    batch.Put(Key(Table::kSubmission, project, run.submitter(), run.request().request_id()),
              submission);
  }
  if (run.request().has_pull_request() && run.request().pull_request().comment() == 0) {
    v1::PendingPullRequest pending;
    pending.set_project(project);
    pending.set_number(run.request().pull_request().number());
    pending.set_run_id(run.id());
    batch.Put(Key(Table::kPullRequest, project, pending.number()), pending);
  }
  run.clear_jobs();
  batch.Put(Key(Table::kRun, order), run);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<uint64_t>> FindSubmission(const Store& store,
                                                       const v1::RunRequest& request,
                                                       const std::string& submitter,
                                                       const std::string& digest) {
  ASSIGN_OR_RETURN(const auto earlier,
                   store.Find<v1::Submission>(Key(Table::kSubmission, request.config().project(),
                                                  submitter, request.request_id())));
  if (!earlier) return std::optional<uint64_t>();
  if (earlier->digest() == digest) return std::optional(earlier->run_id());
  return BadInput("the request id ", text::Quoted(request.request_id()), " belongs to run ",
                  earlier->run_id(), ", which asked for something else; give another");
}

void PutJob(const v1::Job& job, Batch& batch) {
  batch.Put(Key(Table::kJob, job.run_id(), job.id()), job);
  if (model::HasEnded(job.state())) {
    batch.Delete(Key(Table::kOpenJob, job.id()));
  } else if (job.state() == v1::STATE_QUEUED) {
    v1::OpenJob open;
    open.set_run_id(job.run_id());
    open.set_job_id(job.id());
    batch.Put(Key(Table::kOpenJob, job.id()), open);
  }
}

v1::RawFile NewRawFile(absl::string_view path, std::string bytes) {
  v1::RawFile record;
  record.set_path(text::ValidUtf8(path));
  record.set_data(std::move(bytes));
  *record.mutable_receive_time() = protocol::ToProto(absl::Now());
  return record;
}

absl::StatusOr<std::optional<v1::Run>> FindRun(const Store& store, uint64_t id) {
  return store.Find<v1::Run>(Key(Table::kRun, keys::NewestFirst(id)));
}

absl::StatusOr<v1::Run> LoadRun(const Store& store, uint64_t id) {
  ASSIGN_OR_RETURN(std::optional<v1::Run> run, FindRun(store, id));
  if (!run) return NotFound("there is no run ", id, "; `perflab runs` lists them");
  return *std::move(run);
}

absl::StatusOr<v1::Run> LoadRunWithJobs(const Store& store, uint64_t id) {
  ASSIGN_OR_RETURN(v1::Run run, LoadRun(store, id));
  ASSIGN_OR_RETURN(const std::vector<v1::Job> jobs, store.All<v1::Job>(Key(Table::kJob, id)));
  run.mutable_jobs()->Add(jobs.begin(), jobs.end());
  run.set_state(StateOfRun(run));
  return run;
}

namespace {

absl::Status ScanOpenRuns(const Store& store, const v1::ListRunsRequest& request,
                          absl::string_view after,
                          const std::function<bool(absl::string_view, v1::Run)>& visit) {
  if (!request.revision().empty()) return BadInput("open runs cannot be listed by revision");
  ASSIGN_OR_RETURN(const auto jobs, store.All<v1::OpenJob>(Key(Table::kOpenJob)));
  std::map<std::string, uint64_t> by_position;
  for (const v1::OpenJob& job : jobs)
    by_position[Key(Table::kRun, keys::NewestFirst(job.run_id())).substr(1)] = job.run_id();
  for (const auto& [position, id] : by_position) {
    if (position <= after) continue;
    ASSIGN_OR_RETURN(v1::Run run, LoadRunWithJobs(store, id));
    const std::string& project = run.request().config().project();
    if ((request.project().empty() || request.project() == project) &&
        !visit(position, std::move(run)))
      break;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ScanRuns(const Store& store, const v1::ListRunsRequest& request,
                      absl::string_view after,
                      const std::function<bool(absl::string_view, v1::Run)>& visit) {
  const auto load = [&](absl::string_view suffix, const auto& record) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(v1::Run run, LoadRunWithJobs(store, record.id()));
    return visit(suffix, std::move(run));
  };
  if (request.open_only()) return ScanOpenRuns(store, request, after, visit);
  if (request.project().empty()) {
    if (!request.revision().empty()) return BadInput("listing a revision's runs needs its project");
    return store.Scan<v1::Run>(Key(Table::kRun), after, load);
  }
  RETURN_IF_ERROR(RequireProject(store, request.project()));
  return store.Scan<v1::RunId>(Key(Table::kRunByRevision, request.project(), request.revision()),
                               after, load);
}

}  // namespace perflab::controller
