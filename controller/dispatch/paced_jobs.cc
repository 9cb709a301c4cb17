#include "controller/dispatch/paced_jobs.h"

#include <algorithm>

#include "common/protocol/time.h"
#include "common/system/log.h"
#include "model/launch_encoding.h"

namespace perflab::controller {
namespace {

// How quickly the shown end follows the pacer's estimate, as a share of the time that is left.
constexpr double kSettlingShare = 0.15;
constexpr absl::Duration kLongestWithoutEstimate = absl::Seconds(10);

}  // namespace

struct PacedJobs::PacedJob {
  uint32_t attempt = 0;

  std::mutex planning;  // For the next five.
  std::unique_ptr<model::Pacer> pacer;
  std::map<uint32_t, std::string> suites;
  uint64_t last_launch = 0;
  uint32_t answered_stage = 0;
  NextWork answer;

  // These need the mutex of all jobs.
  v1::Tally tally;
  absl::Time start = protocol::SteadyNow();
  double share_at_start = -1;
  absl::Time published;
  std::optional<absl::Time> end;
};

void PacedJobs::Enable(model::PacerFactory new_pacer, NoiseCache noise) {
  new_pacer_ = std::move(new_pacer);
  noise_ = std::move(noise);
}

std::shared_ptr<PacedJobs::PacedJob> PacedJobs::Find(const v1::Lease& lease) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<PacedJob>& paced = jobs_[lease.job_id()];
  if (paced == nullptr || paced->attempt != lease.attempt()) {
    paced = std::make_shared<PacedJob>();
    paced->attempt = lease.attempt();
  }
  return paced;
}

absl::Status PacedJobs::Start(const Assignment& assignment, PacedJob& paced) const {
  ASSIGN_OR_RETURN(std::vector<model::PacedSuite> suites, assignment.PacedSuites(store_));
  for (model::PacedSuite& suite : suites) {
    // The cached noise is that of times, and says nothing about counts.
    if (suite.counts_instructions) continue;
    suite.known = noise_.Read(assignment.run, assignment.job, suite.name);
    paced.suites[suite.index] = suite.name;
  }
  paced.pacer = new_pacer_(assignment.run, std::move(suites));
  return absl::OkStatus();
}

absl::Status PacedJobs::CatchUp(const Assignment& assignment, PacedJob& paced) const {
  std::vector<v1::Launch> fresh;
  RETURN_IF_ERROR(assignment.ReadLaunches(
      launches_, paced.last_launch, [&](const v1::Subject& subject) { paced.pacer->Add(subject); },
      [&](const v1::Launch& part) { model::AppendPart(part, fresh); }));
  std::ranges::sort(fresh, {}, &v1::Launch::id);
  for (v1::Launch& launch : fresh) {
    paced.last_launch = launch.id();
    // A new attempt builds afresh, so an earlier one's failure to do so is past.
    const bool is_past = launch.attempt() != assignment.lease.attempt() && !launch.has_method();
    if (!is_past) paced.pacer->Add(std::move(launch));
  }
  return absl::OkStatus();
}

void PacedJobs::Publish(model::PacerProgress progress, PacedJob& paced) {
  const std::lock_guard lock(mutex_);
  const absl::Time now = protocol::SteadyNow();
  paced.tally = std::move(progress.tally);
  if (paced.share_at_start < 0) paced.share_at_start = progress.share_done;
  const double done = progress.share_done - paced.share_at_start;
  // Until something has settled, nothing shows how many rounds a benchmark takes.
  if (done > 0 && (paced.tally.settled() > 0 || now - paced.start > kLongestWithoutEstimate)) {
    const absl::Duration left = (now - paced.start) * ((1 - progress.share_done) / done);
    const absl::Time shown = paced.end.value_or(now + left);
    const absl::Duration settling = std::min(left, shown - now) * kSettlingShare;
    const absl::Duration since = now - paced.published;
    const double share_to_follow = since < settling ? absl::FDivDuration(since, settling) : 1.0;
    paced.end = shown + (now + left - shown) * share_to_follow;
  }
  paced.published = now;
}

absl::StatusOr<NextWork> PacedJobs::After(const Assignment& assignment) {
  const std::shared_ptr<PacedJob> paced = Find(assignment.lease);
  const std::lock_guard planning(paced->planning);
  if (paced->answered_stage == assignment.attempt.stage()) return paced->answer;
  if (paced->pacer == nullptr) RETURN_IF_ERROR(Start(assignment, *paced));
  RETURN_IF_ERROR(CatchUp(assignment, *paced));
  v1::StagePlan plan = paced->pacer->Next();
  model::PacerProgress progress = paced->pacer->Progress();
  if (plan.batches().empty()) {
    for (const auto& [index, name] : paced->suites) {
      const absl::Status written =
          noise_.Write(assignment.run, assignment.job, name, paced->pacer->NoiseOf(index));
      if (!written.ok()) system::Log(written.message());
    }
  }
  paced->answered_stage = assignment.attempt.stage();
  paced->answer = {.plan = std::move(plan), .launches_left = progress.launches_left};
  Publish(std::move(progress), *paced);
  return paced->answer;
}

void PacedJobs::Describe(v1::Job& job) const {
  const std::lock_guard lock(mutex_);
  const auto found = jobs_.find(job.id());
  if (found == jobs_.end() || job.state() != v1::STATE_RUNNING) return;
  const PacedJob& paced = *found->second;
  v1::Progress& progress = *job.mutable_progress();
  *progress.mutable_tally() = paced.tally;
  progress.clear_time_left();
  if (!paced.end) return;
  *progress.mutable_time_left() = protocol::ToProto(
      absl::Ceil(std::max(*paced.end - protocol::SteadyNow(), absl::Seconds(1)), absl::Seconds(1)));
}

void PacedJobs::Forget(uint64_t job) {
  const std::lock_guard lock(mutex_);
  jobs_.erase(job);
}

}  // namespace perflab::controller
