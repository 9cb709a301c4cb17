// The dispatcher's relay between a server's machine and the second machine that makes its load.
#include "controller/dispatch/dispatcher.h"
#include "controller/planning/suite_plan.h"
#include "controller/store/records.h"

namespace perflab::controller {
namespace {

// An operator's label wins over the agent's, and both over where the agent connects from.
std::string AddressOf(const v1::Machine& machine, const AgentLink& link) {
  for (const auto* labels : {&machine.assigned_labels(), &machine.labels()}) {
    if (const auto found = labels->find("address"); found != labels->end()) return found->second;
  }
  return link.host();
}

}  // namespace

absl::Status Dispatcher::RelayLoad(uint64_t machine, const v1::LoadRequest& request) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto held, Assignment::Load(store_, machine, request.lease()));
  if (!held || !held->IsCurrent()) return absl::OkStatus();
  const v1::Run& run = held->run;
  const uint64_t load_maker = held->job.load_machine_id();
  const auto& suites = run.request().config().suites();
  const v1::StepTag& tag = request.tag();
  if (load_maker == 0 || std::cmp_greater_equal(tag.suite(), suites.size()) ||
      std::cmp_greater_equal(tag.arm(), run.request().arms_size()) ||
      suites[static_cast<int>(tag.suite())].load_on().empty() || !links_.contains(machine))
    return BadInput("job ", held->job.id(), " has no such load");
  if (!links_.contains(load_maker)) return InterruptTwoMachineJob(load_maker, "is not connected");

  v1::Job job_on_load_machine = held->job;
  *job_on_load_machine.mutable_facts() = machines_.Get(load_maker).facts();
  v1::ControllerMessage message;
  v1::LoadOrder& order = *message.mutable_load_order() =
      SuitePlan(run, job_on_load_machine, tag.suite()).LoadOrderOf(request);
  order.set_host(AddressOf(machines_.Get(machine), *links_[machine]));
  links_[load_maker]->Send(std::move(message));
  return absl::OkStatus();
}

absl::Status Dispatcher::RelayLoad(uint64_t machine, const v1::LoadResult& result) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const auto served,
                   Assignment::LoadForLoadMachine(store_, machine, result.lease()));
  if (!served || !links_.contains(served->job.machine_id())) return absl::OkStatus();
  v1::ControllerMessage message;
  *message.mutable_load_result() = result;
  links_[served->job.machine_id()]->Send(std::move(message));
  return absl::OkStatus();
}

absl::Status Dispatcher::InterruptTwoMachineJob(uint64_t machine, const char* what_happened) {
  const std::optional<JobRef> held = scheduler_.HeldBy(machine);
  if (!held || !scheduler_.NeedsTwoMachines(held->job)) return absl::OkStatus();
  return RevokeLease(*held, absl::StrCat(machines_.Get(machine).name(), " ", what_happened));
}

}  // namespace perflab::controller
