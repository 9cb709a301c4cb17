#include "controller/registry/machines.h"

#include "absl/time/clock.h"
#include "common/config/validate.h"
#include "common/results/time.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"

namespace perflab::controller {
namespace {

constexpr size_t kShortestToken = 32;
constexpr size_t kLargestDescription = 3000;

absl::Status CheckSize(const google::protobuf::MessageLite& description) {
  if (description.ByteSizeLong() <= kLargestDescription) return absl::OkStatus();
  return BadInput("a machine's facts and labels may take at most ", kLargestDescription, " bytes");
}

}  // namespace

absl::Status Machines::Load() {
  ASSIGN_OR_RETURN(const auto stored, store_.All<v1::Machine>(Key(Table::kMachine)));
  for (const v1::Machine& machine : stored) {
    by_id_[machine.id()] = machine;
    ids_by_name_[machine.name()] = machine.id();
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Machine> Machines::Enroll(const v1::EnrollRequest& request) {
  RETURN_IF_ERROR(CheckSize(request));
  if (request.token().size() < kShortestToken) {
    return BadInput("a machine's token needs at least ", kShortestToken, " characters");
  }
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const std::optional<v1::Caller> holder, HolderOf(request.token()));
  if (holder) return by_id_.at(holder->machine_id());
  ASSIGN_OR_RETURN(v1::Machine machine, NamedOrNew(request.name()));
  if (machine.enrolled()) {
    return BadInput("the lab already has a machine called ", text::Quoted(machine.name()),
                    "; choose another with --name");
  }
  machine.set_enrolled(true);
  *machine.mutable_facts() = request.facts();
  v1::Caller caller;
  caller.set_role(v1::ROLE_AGENT);
  caller.set_name(machine.name());
  caller.set_machine_id(machine.id());
  Batch batch;
  batch.Put(Key(Table::kToken, rpc::Digest(request.token())), caller);
  return Save(std::move(machine), std::move(batch));
}

absl::StatusOr<std::optional<v1::Caller>> Machines::HolderOf(const std::string& token) const {
  return store_.Find<v1::Caller>(Key(Table::kToken, rpc::Digest(token)));
}

absl::StatusOr<v1::Machine> Machines::Greet(uint64_t id, const v1::Hello& hello) {
  RETURN_IF_ERROR(CheckSize(hello));
  for (const auto& [label, value] : hello.labels())
    RETURN_IF_ERROR(config::CheckName("label", label));
  const std::lock_guard lock(mutex_);
  v1::Machine machine = by_id_.at(id);
  *machine.mutable_facts() = hello.facts();
  *machine.mutable_labels() = hello.labels();
  *machine.mutable_capabilities() = hello.capabilities();
  *machine.mutable_last_seen() = results::ToProto(absl::Now());
  machine.set_agent_version(hello.version());
  return Save(std::move(machine));
}

absl::Status Machines::Part(uint64_t id) {
  const std::lock_guard lock(mutex_);
  v1::Machine machine = by_id_.at(id);
  *machine.mutable_last_seen() = results::ToProto(absl::Now());
  return Save(std::move(machine)).status();
}

absl::StatusOr<v1::Machine> Machines::ForImport(const std::string& name, const v1::Facts& facts) {
  RETURN_IF_ERROR(CheckSize(facts));
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(v1::Machine machine, NamedOrNew(name));
  if (machine.enrolled()) return machine;
  machine.mutable_facts()->MergeFrom(facts);
  return Save(std::move(machine));
}

v1::Machine Machines::Get(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  return by_id_.at(id);
}

std::vector<v1::Machine> Machines::All() const {
  const std::lock_guard lock(mutex_);
  std::vector<v1::Machine> machines;
  machines.reserve(by_id_.size());
  for (const auto& [name, id] : ids_by_name_) machines.push_back(by_id_.at(id));
  return machines;
}

absl::StatusOr<v1::Machine> Machines::NamedOrNew(const std::string& name) {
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

absl::StatusOr<v1::Machine> Machines::Save(v1::Machine machine, Batch batch) {
  batch.Put(Key(Table::kMachine, machine.id()), machine);
  RETURN_IF_ERROR(store_.Write(std::move(batch)));
  ids_by_name_[machine.name()] = machine.id();
  by_id_[machine.id()] = machine;
  return machine;
}

}  // namespace perflab::controller
