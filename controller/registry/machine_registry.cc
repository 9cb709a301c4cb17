#include "controller/registry/machine_registry.h"

#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"
#include "config/validate.h"
#include "controller/store/audit.h"
#include "model/display_text.h"

namespace perflab::controller {
namespace {

constexpr size_t kShortestToken = 32;
constexpr size_t kLargestDescription = 3000;

absl::Status CheckSize(const google::protobuf::MessageLite& description) {
  if (description.ByteSizeLong() <= kLargestDescription) return absl::OkStatus();
  return BadInput("a machine's facts and labels may take at most ", kLargestDescription, " bytes");
}

}  // namespace

absl::Status MachineRegistry::Load() {
  ASSIGN_OR_RETURN(const auto stored, store_.All<v1::Machine>(Key(Table::kMachine)));
  for (const v1::Machine& machine : stored) Cache(machine);
  return absl::OkStatus();
}

absl::StatusOr<v1::Machine> MachineRegistry::Enroll(const v1::EnrollRequest& request,
                                                    const std::string& caller_token) {
  RETURN_IF_ERROR(CheckSize(request));
  if (request.token().size() < kShortestToken) {
    return BadInput("a machine's token needs at least ", kShortestToken, " characters");
  }
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const std::optional<v1::Token> known, tokens_.Find(request.token()));
  if (known && !known->revoked() && known->holder().role() == v1::ROLE_AGENT)
    return by_id_.at(known->holder().machine_id());
  if (known) return BadInput("a machine needs a new token of its own; delete its identity.json");
  ASSIGN_OR_RETURN(const v1::Caller caller, tokens_.HolderOf(caller_token));
  ASSIGN_OR_RETURN(v1::Machine machine, NamedOrNew(request.name()));
  if (machine.enrolled()) {
    return BadInput(
        "the lab already has a machine called ", text::Quoted(machine.name()),
        "; choose another with --name, or to take its place and its history, first run ",
        "`perflab machine retire`");
  }
  machine.set_enrolled(true);
  machine.clear_standing();
  machine.clear_lasting_standing();
  machine.clear_lone_failures();
  *machine.mutable_facts() = request.facts();
  Batch batch;
  RETURN_IF_ERROR(tokens_.Enroll(caller_token, request.token(), machine, batch));
  return SaveAudited(machine, std::move(batch), caller.name(), "machine.enrol", machine.name());
}

absl::StatusOr<v1::Machine> MachineRegistry::Update(const v1::UpdateMachineRequest& request,
                                                    const std::string& actor) {
  const std::lock_guard lock(mutex_);
  if (!ids_by_name_.contains(request.name())) {
    std::vector<std::string> names;
    names.reserve(ids_by_name_.size());
    for (const auto& [name, id] : ids_by_name_) names.push_back(name);
    return NotFound("unknown machine ", text::Quoted(request.name()), "; ",
                    text::Suggest(request.name(), names));
  }
  v1::Machine machine = by_id_.at(ids_by_name_.at(request.name()));
  std::string detail = machine.name() + ":";
  Batch batch;
  if (request.has_standing()) {
    if (!v1::Standing::Mode_IsValid(request.standing().mode())) return BadInput("unknown mode");
    if (!machine.enrolled())
      return BadInput(machine.name(), " has no agent; enrol one under its name first");
    *machine.mutable_standing() = request.standing();
    if (!request.standing().has_until()) *machine.mutable_lasting_standing() = request.standing();
    machine.clear_lone_failures();
    absl::StrAppend(&detail, " ", model::StandingText(request.standing()));
  }
  if (request.standing().mode() == v1::Standing::MODE_RETIRED) {
    machine.set_enrolled(false);
    machine.mutable_standing()->clear_until();
    RETURN_IF_ERROR(tokens_.RevokeMachine(machine.id(), batch));
  }
  for (const std::string& label : request.remove_labels()) {
    if (machine.mutable_assigned_labels()->erase(label) == 0) {
      return NotFound(machine.name(), " was not assigned ", text::Quoted(label),
                      "; an agent's own labels change with its --label");
    }
    absl::StrAppend(&detail, " -", label);
  }
  for (const auto& [label, value] : request.add_labels()) {
    RETURN_IF_ERROR(config::CheckName("label", label));
    (*machine.mutable_assigned_labels())[label] = value;
    absl::StrAppend(&detail, " +", label, value.empty() ? "" : "=", value);
  }
  v1::Machine assigned;
  *assigned.mutable_assigned_labels() = machine.assigned_labels();
  *assigned.mutable_standing() = machine.standing();
  RETURN_IF_ERROR(CheckSize(assigned));
  return SaveAudited(machine, std::move(batch), actor, "machine.update", detail);
}

absl::StatusOr<v1::Machine> MachineRegistry::CountLoneFailure(uint64_t id, bool failed) {
  const std::lock_guard lock(mutex_);
  v1::Machine machine = by_id_.at(id);
  if (!failed && machine.lone_failures() == 0) return machine;
  machine.set_lone_failures(failed ? machine.lone_failures() + 1 : 0);
  return Save(std::move(machine));
}

absl::StatusOr<v1::Machine> MachineRegistry::RecordHello(uint64_t id, const v1::Hello& hello) {
  RETURN_IF_ERROR(CheckSize(hello));
  for (const auto& [label, value] : hello.labels())
    RETURN_IF_ERROR(config::CheckName("label", label));
  const std::lock_guard lock(mutex_);
  v1::Machine machine = by_id_.at(id);
  *machine.mutable_facts() = hello.facts();
  *machine.mutable_labels() = hello.labels();
  *machine.mutable_capabilities() = hello.capabilities();
  *machine.mutable_last_seen() = protocol::ToProto(absl::Now());
  machine.set_agent_version(hello.version());
  machine.set_transient(hello.transient());
  return Save(std::move(machine));
}

absl::Status MachineRegistry::RecordDisconnect(uint64_t id) {
  const std::lock_guard lock(mutex_);
  v1::Machine machine = by_id_.at(id);
  *machine.mutable_last_seen() = protocol::ToProto(absl::Now());
  return Save(std::move(machine)).status();
}

absl::StatusOr<v1::Machine> MachineRegistry::ForImport(const std::string& name,
                                                       const v1::Facts& facts) {
  RETURN_IF_ERROR(CheckSize(facts));
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(v1::Machine machine, NamedOrNew(name));
  if (machine.enrolled()) return machine;
  machine.mutable_facts()->MergeFrom(facts);
  return Save(std::move(machine));
}

v1::Machine MachineRegistry::Get(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  return by_id_.at(id);
}

std::vector<v1::Machine> MachineRegistry::All() const {
  const std::lock_guard lock(mutex_);
  std::vector<v1::Machine> machines;
  machines.reserve(by_id_.size());
  for (const auto& [name, id] : ids_by_name_) machines.push_back(by_id_.at(id));
  return machines;
}

std::vector<v1::Machine> MachineRegistry::WithLapsedStanding(absl::Time now) const {
  const std::lock_guard lock(mutex_);
  std::vector<v1::Machine> machines;
  for (const auto& [id, machine] : by_id_) {
    if (machine.standing().has_until() && protocol::FromProto(machine.standing().until()) <= now)
      machines.push_back(machine);
  }
  return machines;
}

absl::StatusOr<v1::Machine> MachineRegistry::NamedOrNew(const std::string& name) {
  RETURN_IF_ERROR(config::CheckName("machine", name));
  if (const auto known = ids_by_name_.find(name); known != ids_by_name_.end()) {
    return by_id_.at(known->second);
  }
  ASSIGN_OR_RETURN(const uint64_t id, store_.NextId("machine"));
  v1::Machine machine;
  machine.set_id(id);
  machine.set_name(name);
  return machine;
}

absl::StatusOr<v1::Machine> MachineRegistry::Save(v1::Machine machine) {
  Batch batch;
  batch.Put(Key(Table::kMachine, machine.id()), machine);
  RETURN_IF_ERROR(store_.Write(std::move(batch)));
  Cache(machine);
  return machine;
}

absl::StatusOr<v1::Machine> MachineRegistry::SaveAudited(const v1::Machine& machine, Batch batch,
                                                         const std::string& actor,
                                                         const std::string& action,
                                                         const std::string& detail) {
  batch.Put(Key(Table::kMachine, machine.id()), machine);
  RETURN_IF_ERROR(WriteAudited(store_, std::move(batch), actor, action, detail));
  Cache(machine);
  return machine;
}

void MachineRegistry::Cache(const v1::Machine& machine) {
  by_id_[machine.id()] = machine;
  ids_by_name_[machine.name()] = machine.id();
}

}  // namespace perflab::controller
