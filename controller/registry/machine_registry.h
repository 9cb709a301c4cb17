#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "controller/registry/token_registry.h"
#include "controller/store/store.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::controller {

// The lab's machines. Safe to share between threads.
class MachineRegistry {
 public:
  MachineRegistry(Store& store, TokenRegistry& tokens) : store_(store), tokens_(tokens) {}

  // Must be called first.
  absl::Status Load();

  // `caller_token` is the caller's token.
  absl::StatusOr<v1::Machine> Enroll(const v1::EnrollRequest& request,
                                     const std::string& caller_token);

  // Use Dispatcher::UpdateMachine, which also tells the scheduler.
  absl::StatusOr<v1::Machine> Update(const v1::UpdateMachineRequest& request,
                                     const std::string& actor);

  // Counts a failure that other machines did not have, or resets the count.
  // Gives the machine as it then is.
  absl::StatusOr<v1::Machine> CountLoneFailure(uint64_t id, bool failed);

  // Records what an agent says of itself as it connects.
  absl::StatusOr<v1::Machine> RecordHello(uint64_t id, const v1::Hello& hello);

  // Records that the agent was there until now.
  absl::Status RecordDisconnect(uint64_t id);

  // Finds the machine of this name, or creates it. `facts` update one that has no agent.
  absl::StatusOr<v1::Machine> ForImport(const std::string& name, const v1::Facts& facts);

  // `id` must be a machine's.
  v1::Machine Get(uint64_t id) const;

  // In order of name.
  std::vector<v1::Machine> All() const;

  // The machines whose timed standing has run out by `now`.
  std::vector<v1::Machine> WithLapsedStanding(absl::Time now) const;

 private:
  absl::StatusOr<v1::Machine> NamedOrNew(const std::string& name);
  absl::StatusOr<v1::Machine> Save(v1::Machine machine);
  absl::StatusOr<v1::Machine> SaveAudited(const v1::Machine& machine, Batch batch,
                                          const std::string& actor, const std::string& action,
                                          const std::string& detail);
  void Cache(const v1::Machine& machine);

  Store& store_;
  TokenRegistry& tokens_;
  mutable std::mutex mutex_;
  std::map<uint64_t, v1::Machine> by_id_;
  std::map<std::string, uint64_t> ids_by_name_;
};

}  // namespace perflab::controller
