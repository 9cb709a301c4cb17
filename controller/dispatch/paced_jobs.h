#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "controller/dispatch/assignment.h"
#include "controller/dispatch/noise_cache.h"
#include "model/pacer.h"

namespace perflab::controller {

// The pacers of running jobs. Each is given a launch once, from the store, so one that a restart
// has lost is made again. Safe to share between threads.
class PacedJobs {
 public:
  PacedJobs(const Store& store, LaunchStore& launches) : store_(store), launches_(launches) {}

  // Before any job starts. Without it, no job is paced.
  void Enable(model::PacerFactory new_pacer, NoiseCache noise);
  bool enabled() const { return static_cast<bool>(new_pacer_); }
  const NoiseCache& noise() const { return noise_; }

  // What follows the assignment's present stage. Asked again, it gives the same.
  absl::StatusOr<NextWork> After(const Assignment& assignment);

  // Fills in its tally and the time that it has left.
  void Describe(v1::Job& job) const;

  void Forget(uint64_t job);

 private:
  struct PacedJob;

  std::shared_ptr<PacedJob> Find(const v1::Lease& lease);
  absl::Status Start(const Assignment& assignment, PacedJob& paced) const;
  absl::Status CatchUp(const Assignment& assignment, PacedJob& paced) const;
  void Publish(model::PacerProgress progress, PacedJob& paced);

  const Store& store_;
  LaunchStore& launches_;
  model::PacerFactory new_pacer_;
  NoiseCache noise_;
  mutable std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<PacedJob>> jobs_;
};

}  // namespace perflab::controller
