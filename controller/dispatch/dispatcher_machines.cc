// The dispatcher's record of machines: what they are doing, and whether they are in service.
#include <algorithm>
#include "absl/time/clock.h"
#include "common/protocol/capabilities.h"
#include "common/protocol/time.h"
#include "controller/dispatch/dispatcher.h"
#include "controller/scheduler/failing_machines.h"
#include "controller/store/audit.h"
#include "controller/store/records.h"

namespace perflab::controller {

void Dispatcher::Describe(v1::Machine& machine) const {
  const std::lock_guard lock(mutex_);
  const std::optional<JobRef> held = scheduler_.HeldBy(machine.id());
  if (const auto recent = recent_launches_.find(machine.id()); recent != recent_launches_.end()) {
    const auto& [latest, disturbed] = recent->second;
    *machine.mutable_conditions() = latest;
    machine.set_disturbed_share(static_cast<double>(std::ranges::count(disturbed, true)) /
                                static_cast<double>(disturbed.size()));
  }
  if (held) machine.set_run_id(held->run);
  machine.set_queued_jobs(static_cast<uint32_t>(scheduler_.QueuedFor(machine.id())));
  for (const protocol::Capability& capability : protocol::kCapabilities) {
    if (protocol::Lacks(machine, capability)) machine.add_lacks(capability.action);
  }
  if (links_.contains(machine.id())) {
    machine.set_state(held ? v1::Machine::STATE_BUSY : v1::Machine::STATE_IDLE);
    *machine.mutable_last_seen() = protocol::ToProto(absl::Now());
  } else {
    machine.set_state(machine.enrolled() || machine.has_standing() ? v1::Machine::STATE_OFFLINE
                                                                   : v1::Machine::STATE_IMPORTED);
  }
}

void Dispatcher::NoteConditions(uint64_t machine, const v1::Conditions& conditions) {
  constexpr size_t kLaunchesCounted = 100;
  RecentLaunches& recent = recent_launches_[machine];
  recent.latest = conditions;
  recent.disturbed.push_back(!conditions.disturbance().empty());
  if (recent.disturbed.size() > kLaunchesCounted) recent.disturbed.pop_front();
}

std::map<v1::State, uint64_t> Dispatcher::AttemptsEnded() const {
  const std::lock_guard lock(mutex_);
  return attempts_ended_;
}

absl::StatusOr<v1::Machine> Dispatcher::UpdateMachine(const v1::UpdateMachineRequest& request,
                                                      const std::string& actor) {
  const std::lock_guard lock(mutex_);
  return SetStanding(request, actor);
}

absl::StatusOr<v1::Machine> Dispatcher::SetStanding(const v1::UpdateMachineRequest& request,
                                                    const std::string& actor) {
  ASSIGN_OR_RETURN(v1::Machine machine, machines_.Update(request, actor));
  scheduler_.SetStanding(machine.id(), machine.standing());
  const std::optional<JobRef> held = scheduler_.HeldBy(machine.id());
  if (held && !machine.enrolled()) RETURN_IF_ERROR(RevokeLease(*held, "the machine was retired"));
  return machine;
}

absl::Status Dispatcher::EndTimedStandings() {
  for (const v1::Machine& machine : machines_.WithLapsedStanding(absl::Now())) {
    v1::UpdateMachineRequest resume;
    resume.set_name(machine.name());
    *resume.mutable_standing() = machine.lasting_standing();
    RETURN_IF_ERROR(SetStanding(resume, kControllerActor).status());
  }
  return absl::OkStatus();
}

absl::Status Dispatcher::QuarantineFailingMachines(uint64_t run_id) {
  if (scheduler_.HasOpenJobs(run_id)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const v1::Run run, LoadRunWithJobs(store_, run_id));
  for (const auto& [machine_id, failed] : LoneFailures(run)) {
    ASSIGN_OR_RETURN(const v1::Machine machine, machines_.CountLoneFailure(machine_id, failed));
    if (machine.lone_failures() < kLoneFailuresForQuarantine ||
        machine.standing().mode() != v1::Standing::MODE_ACTIVE)
      continue;
    v1::UpdateMachineRequest quarantine;
    quarantine.set_name(machine.name());
    quarantine.mutable_standing()->set_mode(v1::Standing::MODE_QUARANTINED);
    quarantine.mutable_standing()->set_reason(
        absl::StrCat("it failed ", machine.lone_failures(),
                     " runs in a row that others passed, the last being run ", run_id));
    RETURN_IF_ERROR(SetStanding(quarantine, kControllerActor).status());
  }
  return absl::OkStatus();
}

}  // namespace perflab::controller
