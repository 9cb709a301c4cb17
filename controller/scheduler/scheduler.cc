#include "controller/scheduler/scheduler.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include "common/protocol/time.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

constexpr int kMostTimesPassedOver = 4;
constexpr uint32_t kMostDoublings = 4;
constexpr absl::Duration kUsageHalfLife = absl::Hours(1);

std::vector<uint64_t> MachinesFor(const v1::Job& job) {
  if (job.spread() != v1::SPREAD_ANY) return {job.machine_id()};
  return {job.pool().begin(), job.pool().end()};
}

// The machines in whose queues the job waits.
std::vector<uint64_t> QueuesOf(const v1::Job& job) {
  std::vector<uint64_t> machines = MachinesFor(job);
  machines.insert(machines.end(), job.load_pool().begin(), job.load_pool().end());
  return machines;
}

double Decayed(double seconds, absl::Duration age) {
  return seconds * std::exp2(-absl::FDivDuration(age, kUsageHalfLife));
}

}  // namespace

bool AcceptsJobsFrom(const v1::Standing& standing, const std::string& submitter) {
  return standing.mode() == v1::Standing::MODE_ACTIVE ||
         (standing.mode() == v1::Standing::MODE_RESERVED && standing.reserved_for() == submitter);
}

absl::Time Scheduler::OpenJob::expiry() const {
  return since + protocol::FromProto(job.queue_timeout());
}

void Scheduler::Apply(const v1::Job& job, absl::Time now) {
  if (const auto known = jobs_.find(job.id()); known != jobs_.end()) {
    OpenJob& earlier = known->second;
    if (earlier.job.state() == job.state()) {
      const bool queued = expiries_.erase({earlier.expiry(), job.id()}) > 0;
      earlier.job = job;
      if (queued) expiries_.emplace(earlier.expiry(), job.id());
      return;
    }
    Remove(earlier, job.state() == v1::STATE_SUCCEEDED, now);
    jobs_.erase(known);
  }
  if (model::HasEnded(job.state())) return;
  const OpenJob& open = jobs_[job.id()] = {job, now};
  ProjectUsage& usage = usage_by_project_[job.project()];
  ++usage.open;
  ++open_by_run_[job.run_id()];
  if (job.state() == v1::STATE_QUEUED) {
    expiries_.emplace(open.expiry(), job.id());
    for (const uint64_t machine : QueuesOf(job)) machines_[machine].queued.insert(job.id());
    return;
  }
  Hold(job.machine_id(), job.id(), now);
  if (job.load_machine_id() != 0) Hold(job.load_machine_id(), job.id(), now);
  ++usage.running;
  usage.starts += now - absl::UnixEpoch();
}

void Scheduler::Hold(uint64_t machine, uint64_t id, absl::Time now) {
  MachineState& state = machines_[machine];
  const auto oldest = std::ranges::find_if(
      state.queued, [&](uint64_t other) { return MayStart(state, other, now); });
  state.times_passed_over =
      oldest != state.queued.end() && *oldest < id ? state.times_passed_over + 1 : 0;
  state.held = id;
}

void Scheduler::Remove(const OpenJob& open, bool succeeded, absl::Time now) {
  const v1::Job& job = open.job;
  ProjectUsage& usage = usage_by_project_[job.project()];
  --usage.open;
  if (--open_by_run_[job.run_id()] == 0) open_by_run_.erase(job.run_id());
  if (job.state() == v1::STATE_QUEUED) {
    expiries_.erase({open.expiry(), job.id()});
    for (const uint64_t machine : QueuesOf(job)) machines_[machine].queued.erase(job.id());
    return;
  }
  machines_[job.machine_id()].held.reset();
  if (job.load_machine_id() != 0) machines_[job.load_machine_id()].held.reset();
  const absl::Duration spent = now - open.since;
  --usage.running;
  usage.starts -= open.since - absl::UnixEpoch();
  usage.seconds = Decayed(usage.seconds, now - usage.time) + absl::ToDoubleSeconds(spent);
  usage.time = now;
  if (succeeded) usage.usual_job = (usage.usual_job.value_or(spent) + spent) / 2;
}

void Scheduler::SetOnline(uint64_t machine, bool online, absl::Time now) {
  machines_[machine].online = online;
  NoteContact(machine, now);
}

void Scheduler::SetStanding(uint64_t machine, const v1::Standing& standing) {
  machines_[machine].standing = standing;
}

void Scheduler::NoteContact(uint64_t machine, absl::Time now) {
  machines_[machine].last_contact = now;
}

void Scheduler::ResetSilence(absl::Time now) {
  started_ = now;
  for (auto& [machine, state] : machines_) state.last_contact.reset();
}

bool Scheduler::MayStart(const MachineState& state, uint64_t id, absl::Time now) const {
  const auto& [job, since] = jobs_.at(id);
  const absl::Duration pause =
      job.faults() == 0 ? absl::ZeroDuration()
                        : limits_.backoff * (1 << std::min(job.faults() - 1, kMostDoublings));
  return AcceptsJobsFrom(state.standing, job.submitter()) && now >= since + pause;
}

Scheduler::Rank Scheduler::RankOf(uint64_t id, absl::Time now) const {
  const v1::Job& job = jobs_.at(id).job;
  const ProjectUsage& usage = usage_by_project_.at(job.project());
  const absl::Duration running = usage.running * (now - absl::UnixEpoch()) - usage.starts;
  return {job.priority(), Decayed(usage.seconds, now - usage.time) + absl::ToDoubleSeconds(running),
          id};
}

// Pairs the machine with every other that is online and takes the job, busy or not.
std::vector<JobMachines> Scheduler::PairsWith(uint64_t machine, uint64_t id, absl::Time now) const {
  const v1::Job& job = jobs_.at(id).job;
  const std::vector<uint64_t> servers = MachinesFor(job);
  const auto is_able = [&](uint64_t other) {
    return other != machine && StateOf(other).online && MayStart(StateOf(other), id, now);
  };
  std::vector<JobMachines> pairs;
  if (std::ranges::count(servers, machine) > 0) {
    for (const uint64_t load : job.load_pool() | std::views::filter(is_able))
      pairs.push_back({machine, load});
  }
  if (std::ranges::count(job.load_pool(), machine) > 0) {
    for (const uint64_t server : servers | std::views::filter(is_able))
      pairs.push_back({server, machine});
  }
  return pairs;
}

// A load machine waits for no busy server, or a whole pool would stand idle for one job.
bool Scheduler::IsWorthWaitingFor(uint64_t machine, uint64_t id, absl::Time now) const {
  if (!MayStart(StateOf(machine), id, now)) return false;
  return !NeedsTwoMachines(id) ||
         std::ranges::any_of(PairsWith(machine, id, now),
                             [&](const JobMachines& pair) { return !StateOf(pair.machine).held; });
}

// This cannot deadlock: a machine only ever waits for an older job, so the oldest one starts.
bool Scheduler::IsWaitingForOlderJob(uint64_t machine, uint64_t id, absl::Time now) const {
  const MachineState& state = StateOf(machine);
  return state.times_passed_over >= kMostTimesPassedOver &&
         std::any_of(state.queued.begin(), state.queued.lower_bound(id),
                     [&](uint64_t older) { return IsWorthWaitingFor(machine, older, now); });
}

std::optional<JobMachines> Scheduler::MachinesToStart(uint64_t job, uint64_t machine,
                                                      absl::Time now) const {
  if (!NeedsTwoMachines(job)) return JobMachines{machine};
  for (const JobMachines& pair : PairsWith(machine, job, now)) {
    const uint64_t other = pair.machine == machine ? pair.load_machine : pair.machine;
    if (!StateOf(other).held && !IsWaitingForOlderJob(other, job, now)) return pair;
  }
  return std::nullopt;
}

std::optional<JobRef> Scheduler::NextFor(uint64_t machine, absl::Time now) const {
  const MachineState& state = StateOf(machine);
  if (!state.online || state.held) return std::nullopt;
  std::optional<Rank> best;
  for (const uint64_t job : state.queued) {
    if (!IsWorthWaitingFor(machine, job, now)) continue;
    const Rank rank = RankOf(job, now);
    if (!best || rank < *best) best = rank;
    if (state.times_passed_over >= kMostTimesPassedOver) break;
  }
  if (!best || !MachinesToStart(best->job, machine, now)) return std::nullopt;
  return RefOf(best->job);
}

std::optional<JobRef> Scheduler::HeldBy(uint64_t machine) const {
  const MachineState& state = StateOf(machine);
  return state.held ? std::optional(RefOf(*state.held)) : std::nullopt;
}

size_t Scheduler::QueuedFor(uint64_t machine) const { return StateOf(machine).queued.size(); }

bool Scheduler::HasOpenJobs(const std::string& project) const {
  return usage_by_project_.contains(project) && usage_by_project_.at(project).open > 0;
}

bool Scheduler::HasOpenJobs(uint64_t run) const { return open_by_run_.contains(run); }

std::optional<absl::Duration> Scheduler::TimeLeft(uint64_t id, absl::Time now) const {
  const auto& [job, since] = jobs_.at(id);
  if (job.progress().has_time_left()) return protocol::FromProto(job.progress().time_left());
  const std::optional<absl::Duration> usual = usage_by_project_.at(job.project()).usual_job;
  if (!usual || job.state() == v1::STATE_QUEUED) return usual;
  return std::max(*usual - (now - since), absl::ZeroDuration());
}

QueueForecast Scheduler::ForecastOf(uint64_t id, absl::Time now) const {
  const auto open = jobs_.find(id);
  if (open == jobs_.end() || open->second.job.state() != v1::STATE_QUEUED) return {};
  const Rank own = RankOf(id, now);
  std::vector<QueueForecast> forecasts;
  for (const uint64_t machine : MachinesFor(open->second.job)) {
    const MachineState& state = StateOf(machine);
    QueueForecast& forecast = forecasts.emplace_back(QueueForecast{.place = 1});
    if (state.online && AcceptsJobsFrom(state.standing, open->second.job.submitter()))
      forecast.wait = absl::ZeroDuration();
    const auto wait_for = [&](uint64_t other) {
      const std::optional<absl::Duration> left = TimeLeft(other, now);
      forecast.wait = forecast.wait && left ? std::optional(*forecast.wait + *left) : std::nullopt;
    };
    if (state.held) wait_for(*state.held);
    for (const uint64_t other : state.queued) {
      if (RankOf(other, now) >= own ||
          !AcceptsJobsFrom(state.standing, jobs_.at(other).job.submitter()))
        continue;
      ++forecast.place;
      wait_for(other);
    }
  }
  return std::ranges::min(forecasts, std::less<>(), [](const QueueForecast& forecast) {
    return std::pair(forecast.wait.value_or(absl::InfiniteDuration()), forecast.place);
  });
}

std::vector<JobRef> Scheduler::ExpiredLeases(absl::Time now) const {
  std::vector<JobRef> expired;
  for (const auto& [machine, state] : machines_) {
    if (state.held && Silence(state, now) > limits_.lease &&
        std::ranges::count(expired, RefOf(*state.held)) == 0)
      expired.push_back(RefOf(*state.held));
  }
  return expired;
}

bool Scheduler::IsUnavailable(const MachineState& state, absl::Time now) const {
  // A machine that was taken out of service is expected to be off.
  return state.standing.mode() == v1::Standing::MODE_RETIRED ||
         (!state.online && state.standing.mode() != v1::Standing::MODE_DRAINED &&
          Silence(state, now) > limits_.offline);
}

std::vector<OverdueJob> Scheduler::OverdueJobs(absl::Time now) const {
  std::map<uint64_t, OverdueJob::Cause> causes;
  for (const auto& [expiry, id] : expiries_) {
    if (expiry >= now) break;
    causes[id] = OverdueJob::Cause::kExpired;
  }
  const auto is_unavailable = [&](uint64_t machine) {
    return IsUnavailable(StateOf(machine), now);
  };
  const auto is_retired = [&](uint64_t machine) {
    return StateOf(machine).standing.mode() == v1::Standing::MODE_RETIRED;
  };
  for (const auto& [machine, state] : machines_) {
    if (!IsUnavailable(state, now)) continue;
    for (const uint64_t id : state.queued) {
      if (NeedsTwoMachines(id) && std::ranges::all_of(jobs_.at(id).job.load_pool(), is_unavailable))
        causes[id] = OverdueJob::Cause::kNoLoadMachine;
      const std::vector<uint64_t> machines = MachinesFor(jobs_.at(id).job);
      if (!std::ranges::all_of(machines, is_unavailable)) continue;
      causes[id] = std::ranges::all_of(machines, is_retired) ? OverdueJob::Cause::kRetired
                                                             : OverdueJob::Cause::kOffline;
    }
  }
  std::vector<OverdueJob> overdue;
  overdue.reserve(causes.size());
  for (const auto& [id, cause] : causes) overdue.push_back({RefOf(id), cause});
  return overdue;
}

JobRef Scheduler::RefOf(uint64_t job) const { return {jobs_.at(job).job.run_id(), job}; }

const Scheduler::MachineState& Scheduler::StateOf(uint64_t machine) const {
  static const MachineState unknown;
  const auto found = machines_.find(machine);
  return found == machines_.end() ? unknown : found->second;
}

absl::Duration Scheduler::Silence(const MachineState& state, absl::Time now) const {
  return now - state.last_contact.value_or(started_);
}

}  // namespace perflab::controller
