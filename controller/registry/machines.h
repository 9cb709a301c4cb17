#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "controller/store/store.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::controller {

// The lab's machines and their tokens. Safe to share between threads.
class Machines {
 public:
  explicit Machines(Store& store) : store_(store) {}

  // Must be called first.
  absl::Status Load();

  absl::StatusOr<v1::Machine> Enroll(const v1::EnrollRequest& request);

  // The machine that holds this token, if one does.
  absl::StatusOr<std::optional<v1::Caller>> HolderOf(const std::string& token) const;

  // Records what an agent says of itself as it connects.
  absl::StatusOr<v1::Machine> Greet(uint64_t id, const v1::Hello& hello);

  // Records that the agent was there until now.
  absl::Status Part(uint64_t id);

  // Finds the machine of this name, or creates it. `facts` update one that has no agent.
  absl::StatusOr<v1::Machine> ForImport(const std::string& name, const v1::Facts& facts);

  // `id` must be a machine's.
  v1::Machine Get(uint64_t id) const;

  // By name.
  std::vector<v1::Machine> All() const;

 private:
  absl::StatusOr<v1::Machine> NamedOrNew(const std::string& name);
  absl::StatusOr<v1::Machine> Save(v1::Machine machine, Batch batch = {});

  Store& store_;
  mutable std::mutex mutex_;
  std::map<uint64_t, v1::Machine> by_id_;
  std::map<std::string, uint64_t> ids_by_name_;
};

}  // namespace perflab::controller
