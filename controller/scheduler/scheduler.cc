#include "controller/scheduler/scheduler.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include "model/run_queries.h"
#include "common/protocol/time.h"

namespace perflab::controller {
namespace {

constexpr int kMostTimesPassedOver = 4;
constexpr uint32_t kMostDoublings = 4;
constexpr absl::Duration kUsageHalfLife = absl::Hours(1);

std::vector<uint64_t> MachinesFor(const v1::Job& job) {
  if (job.spread() != v1::SPREAD_ANY) return {job.machine_id()};
  return {job.pool().begin(), job.pool().end()};
}

// Those in whose queues it stands.
std::vector<uint64_t> QueuesOf(const v1::Job& job) {
  std::vector<uint64_t> machines = MachinesFor(job);
  machines.insert(machines.end(), job.load_pool().begin(), job.load_pool().end());
  return machines;
}

double Faded(double seconds, absl::Duration age) {
  return seconds * std::exp2(-absl::FDivDuration(age, kUsageHalfLife));
}

}  // namespace

bool Accepts(const v1::Standing& standing, const std::string& submitter) {
  return standing.mode() == v1::Standing::MODE_ACTIVE ||
         (standing.mode() == v1::Standing::MODE_RESERVED && standing.reserved_for() == submitter);
}

absl::Time Scheduler::OpenJob::expiry() const {
  return since + results::FromProto(job.queue_timeout());
}

void Scheduler::Apply(const v1::Job& job, absl::Time now) {
  if (const auto known = jobs_.find(job.id()); known != jobs_.end()) {
    if (known->second.job.state() == job.state()) {
      const bool queued = expiries_.erase({known->second.expiry(), job.id()}) > 0;
      known->second.job = job;
      if (queued) expiries_.emplace(known->second.expiry(), job.id());
      return;
    }
    Remove(known->second, job.state() == v1::STATE_SUCCEEDED, now);
    jobs_.erase(known);
  }
  if (results::HasEnded(job.state())) return;
  const OpenJob& open = jobs_[job.id()] = {job, now};
  Account& account = accounts_[job.project()];
  ++account.open;
  ++open_by_run_[job.run_id()];
  if (job.state() == v1::STATE_QUEUED) {
    expiries_.emplace(open.expiry(), job.id());
    for (const uint64_t machine : QueuesOf(job)) lanes_[machine].queued.insert(job.id());
    return;
  }
  Hold(job.machine_id(), job.id(), now);
  if (job.load_machine_id() != 0) Hold(job.load_machine_id(), job.id(), now);
  ++account.running;
  account.starts += now - absl::UnixEpoch();
}

void Scheduler::Hold(uint64_t machine, uint64_t id, absl::Time now) {
  Lane& lane = lanes_[machine];
  const auto oldest =
      std::ranges::find_if(lane.queued, [&](uint64_t other) { return MayStart(lane, other, now); });
  lane.times_passed_over =
      oldest != lane.queued.end() && *oldest < id ? lane.times_passed_over + 1 : 0;
  lane.held = id;
}

void Scheduler::Remove(const OpenJob& open, bool succeeded, absl::Time now) {
  const v1::Job& job = open.job;
  Account& account = accounts_[job.project()];
  --account.open;
  if (--open_by_run_[job.run_id()] == 0) open_by_run_.erase(job.run_id());
  if (job.state() == v1::STATE_QUEUED) {
    expiries_.erase({open.expiry(), job.id()});
    for (const uint64_t machine : QueuesOf(job)) lanes_[machine].queued.erase(job.id());
    return;
  }
  lanes_[job.machine_id()].held.reset();
  if (job.load_machine_id() != 0) lanes_[job.load_machine_id()].held.reset();
  const absl::Duration spent = now - open.since;
  --account.running;
  account.starts -= open.since - absl::UnixEpoch();
  account.seconds = Faded(account.seconds, now - account.time) + absl::ToDoubleSeconds(spent);
  account.time = now;
  if (succeeded) account.usual_job = (account.usual_job.value_or(spent) + spent) / 2;
}

void Scheduler::SetOnline(uint64_t machine, bool online, absl::Time now) {
  lanes_[machine].online = online;
  Heard(machine, now);
}

void Scheduler::SetStanding(uint64_t machine, const v1::Standing& standing) {
  lanes_[machine].standing = standing;
}

void Scheduler::Heard(uint64_t machine, absl::Time now) { lanes_[machine].heard = now; }

void Scheduler::ForgiveSilence(absl::Time now) {
  started_ = now;
  for (auto& [machine, lane] : lanes_) lane.heard.reset();
}

bool Scheduler::MayStart(const Lane& lane, uint64_t id, absl::Time now) const {
  const auto& [job, since] = jobs_.at(id);
  const absl::Duration pause =
      job.faults() == 0 ? absl::ZeroDuration()
                        : limits_.backoff * (1 << std::min(job.faults() - 1, kMostDoublings));
  return Accepts(lane.standing, job.submitter()) && now >= since + pause;
}

Scheduler::Rank Scheduler::RankOf(uint64_t id, absl::Time now) const {
  const v1::Job& job = jobs_.at(id).job;
  const Account& account = accounts_.at(job.project());
  const absl::Duration running = account.running * (now - absl::UnixEpoch()) - account.starts;
  return {job.priority(),
          Faded(account.seconds, now - account.time) + absl::ToDoubleSeconds(running), id};
}

// With every other machine that is online and takes the job, busy or not.
std::vector<Takers> Scheduler::PairsWith(uint64_t machine, uint64_t id, absl::Time now) const {
  const v1::Job& job = jobs_.at(id).job;
  const std::vector<uint64_t> servers = MachinesFor(job);
  const auto is_able = [&](uint64_t other) {
    return other != machine && LaneOf(other).online && MayStart(LaneOf(other), id, now);
  };
  std::vector<Takers> pairs;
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
  if (!MayStart(LaneOf(machine), id, now)) return false;
  return !NeedsTwoMachines(id) ||
         std::ranges::any_of(PairsWith(machine, id, now),
                             [&](const Takers& pair) { return !LaneOf(pair.machine).held; });
}

// Machines that wait for each other so wait for ever older jobs, and the oldest of them starts.
bool Scheduler::InsistsOnOlder(uint64_t machine, uint64_t id, absl::Time now) const {
  const Lane& lane = LaneOf(machine);
  return lane.times_passed_over >= kMostTimesPassedOver &&
         std::any_of(lane.queued.begin(), lane.queued.lower_bound(id),
                     [&](uint64_t older) { return IsWorthWaitingFor(machine, older, now); });
}

std::optional<Takers> Scheduler::TakersOf(uint64_t job, uint64_t machine, absl::Time now) const {
  if (!NeedsTwoMachines(job)) return Takers{machine};
  for (const Takers& pair : PairsWith(machine, job, now)) {
    const uint64_t other = pair.machine == machine ? pair.load_machine : pair.machine;
    if (!LaneOf(other).held && !InsistsOnOlder(other, job, now)) return pair;
  }
  return std::nullopt;
}

std::optional<JobRef> Scheduler::NextFor(uint64_t machine, absl::Time now) const {
  const Lane& lane = LaneOf(machine);
  if (!lane.online || lane.held) return std::nullopt;
  std::optional<Rank> best;
  for (const uint64_t job : lane.queued) {
    if (!IsWorthWaitingFor(machine, job, now)) continue;
    const Rank rank = RankOf(job, now);
    if (!best || rank < *best) best = rank;
    if (lane.times_passed_over >= kMostTimesPassedOver) break;
  }
  if (!best || !TakersOf(std::get<uint64_t>(*best), machine, now)) return std::nullopt;
  return RefOf(std::get<uint64_t>(*best));
}

std::optional<JobRef> Scheduler::HeldBy(uint64_t machine) const {
  const Lane& lane = LaneOf(machine);
  return lane.held ? std::optional(RefOf(*lane.held)) : std::nullopt;
}

size_t Scheduler::QueuedFor(uint64_t machine) const { return LaneOf(machine).queued.size(); }

bool Scheduler::HasOpenJobs(const std::string& project) const {
  return accounts_.contains(project) && accounts_.at(project).open > 0;
}

bool Scheduler::HasOpenJobs(uint64_t run) const { return open_by_run_.contains(run); }

std::optional<absl::Duration> Scheduler::TimeLeft(uint64_t id, absl::Time now) const {
  const auto& [job, since] = jobs_.at(id);
  if (job.progress().has_time_left()) return results::FromProto(job.progress().time_left());
  const std::optional<absl::Duration> usual = accounts_.at(job.project()).usual_job;
  if (!usual || job.state() == v1::STATE_QUEUED) return usual;
  return std::max(*usual - (now - since), absl::ZeroDuration());
}

Forecast Scheduler::ForecastOf(uint64_t id, absl::Time now) const {
  const auto open = jobs_.find(id);
  if (open == jobs_.end() || open->second.job.state() != v1::STATE_QUEUED) return {};
  const Rank own = RankOf(id, now);
  std::vector<Forecast> forecasts;
  for (const uint64_t machine : MachinesFor(open->second.job)) {
    const Lane& lane = LaneOf(machine);
    Forecast& forecast = forecasts.emplace_back(Forecast{.place = 1});
    if (lane.online && Accepts(lane.standing, open->second.job.submitter()))
      forecast.wait = absl::ZeroDuration();
    const auto wait_for = [&](uint64_t other) {
      const std::optional<absl::Duration> left = TimeLeft(other, now);
      forecast.wait = forecast.wait && left ? std::optional(*forecast.wait + *left) : std::nullopt;
    };
    if (lane.held) wait_for(*lane.held);
    for (const uint64_t other : lane.queued) {
      if (RankOf(other, now) >= own || !Accepts(lane.standing, jobs_.at(other).job.submitter()))
        continue;
      ++forecast.place;
      wait_for(other);
    }
  }
  return std::ranges::min(forecasts, std::less<>(), [](const Forecast& forecast) {
    return std::pair(forecast.wait.value_or(absl::InfiniteDuration()), forecast.place);
  });
}

std::vector<JobRef> Scheduler::ExpiredLeases(absl::Time now) const {
  std::vector<JobRef> expired;
  for (const auto& [machine, lane] : lanes_) {
    if (lane.held && Silence(lane, now) > limits_.lease &&
        std::ranges::count(expired, RefOf(*lane.held)) == 0)
      expired.push_back(RefOf(*lane.held));
  }
  return expired;
}

bool Scheduler::IsAway(const Lane& lane, absl::Time now) const {
  // A machine that was taken out of service is expected to be off.
  return lane.standing.mode() == v1::Standing::MODE_RETIRED ||
         (!lane.online && lane.standing.mode() != v1::Standing::MODE_DRAINED &&
          Silence(lane, now) > limits_.offline);
}

std::vector<Overdue> Scheduler::OverdueJobs(absl::Time now) const {
  std::map<uint64_t, Overdue::Cause> causes;
  for (auto next = expiries_.begin(); next != expiries_.end() && next->first < now; ++next)
    causes[next->second] = Overdue::Cause::kExpired;
  const auto is_away = [&](uint64_t machine) { return IsAway(LaneOf(machine), now); };
  const auto is_retired = [&](uint64_t machine) {
    return LaneOf(machine).standing.mode() == v1::Standing::MODE_RETIRED;
  };
  for (const auto& [machine, lane] : lanes_) {
    if (!IsAway(lane, now)) continue;
    for (const uint64_t id : lane.queued) {
      if (NeedsTwoMachines(id) && std::ranges::all_of(jobs_.at(id).job.load_pool(), is_away))
        causes[id] = Overdue::Cause::kNoLoadMachine;
      const std::vector<uint64_t> machines = MachinesFor(jobs_.at(id).job);
      if (!std::ranges::all_of(machines, is_away)) continue;
      causes[id] = std::ranges::all_of(machines, is_retired) ? Overdue::Cause::kRetired
                                                             : Overdue::Cause::kOffline;
    }
  }
  std::vector<Overdue> overdue;
  overdue.reserve(causes.size());
  for (const auto& [id, cause] : causes) overdue.push_back({RefOf(id), cause});
  return overdue;
}

JobRef Scheduler::RefOf(uint64_t job) const { return {jobs_.at(job).job.run_id(), job}; }

const Scheduler::Lane& Scheduler::LaneOf(uint64_t machine) const {
  static const Lane unknown;
  const auto found = lanes_.find(machine);
  return found == lanes_.end() ? unknown : found->second;
}

absl::Duration Scheduler::Silence(const Lane& lane, absl::Time now) const {
  return now - lane.heard.value_or(started_);
}

}  // namespace perflab::controller
