#include "controller/scheduler/job_state.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/protocol/time.h"
#include "common/text/escape.h"
#include "model/run_queries.h"

namespace perflab::controller {

void StartAttempt(v1::Job& job, absl::Time now) {
  job.set_state(v1::STATE_RUNNING);
  job.set_attempt(job.attempt() + 1);
  job.clear_message();
  job.clear_progress();
  job.clear_continued_attempts();
  job.clear_failures();
  job.clear_failure_count();
  job.clear_programs();
  if (!job.has_start_time()) *job.mutable_start_time() = protocol::ToProto(now);
}

void InterruptJob(v1::Job& job, const std::string& cause, uint32_t most_faults, absl::Time now) {
  job.set_faults(job.faults() + 1);
  if (job.faults() >= most_faults) {
    EndJob(
        job, v1::STATE_FAILED,
        absl::StrCat("gave up after ", job.faults(), " attempts: ", cause, "; check the machine"),
        now);
    return;
  }
  job.set_state(v1::STATE_QUEUED);
  job.set_message(cause);
  job.clear_progress();
}

void EndJob(v1::Job& job, v1::State state, const std::string& message, absl::Time now) {
  job.set_state(state);
  job.set_message(message);
  job.mutable_progress()->clear_phase();
  job.mutable_progress()->clear_time_left();
  *job.mutable_end_time() = protocol::ToProto(now);
}

void CompleteJob(v1::Job& job, absl::Time now) {
  EndJob(job, job.failure_count() > 0 ? v1::STATE_FAILED : v1::STATE_SUCCEEDED, "", now);
}

void NoteUnmatchedFilters(const v1::Run& run, v1::Job& job) {
  const auto& filters = run.request().filters();
  if (job.state() != v1::STATE_SUCCEEDED || job.has_results() || filters.empty() ||
      run.request().has_inspection() || model::HasKnownPrograms(run, job))
    return;
  job.set_nothing_matched(true);
  job.set_message(absl::StrCat("no benchmark matches ", text::Quoted(filters[0]),
                               filters.size() > 1 ? ", or any other filter" : "",
                               "; a pattern must match the whole name, so add * for the rest"));
}

void AddFailure(v1::Job& job, v1::StepFailure failure) {
  job.set_failure_count(job.failure_count() + 1);
  if (job.failures_size() < kMostFailuresKept) *job.add_failures() = std::move(failure);
}

void AddHint(v1::Job& job, const std::string& hint) {
  if (job.hints_size() < kMostHintsKept && std::ranges::count(job.hints(), hint) == 0)
    job.add_hints(hint);
}

void PlanLaunches(v1::Job& job, uint64_t launches_left, absl::Time now) {
  v1::Progress& progress = *job.mutable_progress();
  progress.set_launches_total(progress.launches_done() + launches_left);
  if (!progress.has_measuring_since()) *progress.mutable_measuring_since() = protocol::ToProto(now);
}

void CountLaunch(v1::Job& job, absl::Time now) {
  v1::Progress& progress = *job.mutable_progress();
  const uint64_t done = progress.launches_done() + 1;
  progress.set_launches_done(done);
  const absl::Duration spent =
      std::max(now - protocol::FromProto(progress.measuring_since()), absl::ZeroDuration());
  const uint64_t left = std::max(progress.launches_total(), done) - done;
  *progress.mutable_time_left() =
      protocol::ToProto(spent * static_cast<double>(left) / static_cast<double>(done));
}

}  // namespace perflab::controller
