#include "controller/scheduler/quarantine.h"

#include <algorithm>
#include <set>
#include "absl/strings/str_cat.h"
#include "common/rpc/secrets.h"

namespace perflab::controller {

bool IsOwnShare(const v1::Job& job, absl::string_view benchmark) {
  if (job.spread() != v1::SPREAD_SHARD) return true;
  // Rendezvous hashing, with a hash that is the same in every release.
  std::pair<std::string, uint64_t> highest;
  for (const uint64_t machine : job.pool()) {
    highest = std::max(highest, {rpc::Digest(absl::StrCat(machine, " ", benchmark)), machine});
  }
  return highest.second == job.machine_id();
}

std::map<uint64_t, bool> LoneFailures(const v1::Run& run) {
  const auto work_of = [](const v1::Job& job) {
    return std::tuple(job.configuration(), job.facts().os(), job.facts().arch(),
                      job.load_pool().empty());
  };
  std::map<uint64_t, bool> verdicts;
  std::set<decltype(work_of({}))> passed;
  for (const v1::Job& job : run.jobs()) {
    if (job.state() != v1::STATE_SUCCEEDED) continue;
    verdicts[job.machine_id()] = false;
    if (job.spread() == v1::SPREAD_EVERY) passed.insert(work_of(job));
  }
  for (const v1::Job& job : run.jobs()) {
    if (job.state() == v1::STATE_FAILED && job.attempt() > 0 && passed.contains(work_of(job))) {
      verdicts[job.machine_id()] = true;
    }
  }
  return verdicts;
}

}  // namespace perflab::controller
