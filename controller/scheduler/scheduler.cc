#include "controller/scheduler/scheduler.h"

namespace perflab::controller {

void Scheduler::Apply(const v1::Job& job) {
  Lane& lane = lanes_[job.machine_id()];
  const JobRef ref{.run = job.run_id(), .job = job.id(), .attempt = job.attempt()};
  lane.queued.erase(job.id());
  if (lane.held && lane.held->job == job.id()) lane.held.reset();
  if (job.state() == v1::STATE_QUEUED) lane.queued[job.id()] = ref;
  if (job.state() == v1::STATE_RUNNING) lane.held = ref;
}

void Scheduler::SetOnline(uint64_t machine, bool online, absl::Time now) {
  lanes_[machine].online = online;
  Heard(machine, now);
}

void Scheduler::Heard(uint64_t machine, absl::Time now) { lanes_[machine].heard = now; }

std::optional<JobRef> Scheduler::NextFor(uint64_t machine) const {
  const Lane& lane = LaneOf(machine);
  if (!lane.online || lane.held || lane.queued.empty()) return std::nullopt;
  return lane.queued.begin()->second;
}

std::optional<JobRef> Scheduler::HeldBy(uint64_t machine) const { return LaneOf(machine).held; }

size_t Scheduler::QueuedFor(uint64_t machine) const { return LaneOf(machine).queued.size(); }

std::vector<JobRef> Scheduler::ExpiredLeases(absl::Time now) const {
  std::vector<JobRef> expired;
  for (const auto& [machine, lane] : lanes_) {
    if (lane.held && Silence(lane, now) > limits_.lease) expired.push_back(*lane.held);
  }
  return expired;
}

std::vector<JobRef> Scheduler::Stranded(absl::Time now) const {
  std::vector<JobRef> stranded;
  for (const auto& [machine, lane] : lanes_) {
    if (lane.online || Silence(lane, now) <= limits_.offline) continue;
    for (const auto& [id, job] : lane.queued) stranded.push_back(job);
  }
  return stranded;
}

const Scheduler::Lane& Scheduler::LaneOf(uint64_t machine) const {
  static const Lane unknown;
  const auto found = lanes_.find(machine);
  return found == lanes_.end() ? unknown : found->second;
}

absl::Duration Scheduler::Silence(const Lane& lane, absl::Time now) const {
  return now - lane.heard.value_or(started_);
}

}  // namespace perflab::controller
