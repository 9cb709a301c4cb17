#include "controller/scheduler/failing_machines.h"

#include <set>
#include <tuple>

namespace perflab::controller {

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
