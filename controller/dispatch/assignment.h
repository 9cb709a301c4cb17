// One attempt at a job: what to ask of the agent next, and what its reports change.
#pragma once

#include <optional>
#include <string>

#include "common/results/referee.h"
#include "controller/ingest/interpret.h"
#include "controller/ingest/launches.h"
#include "controller/store/store.h"
#include "perflab/v1/store.pb.h"

namespace perflab::controller {

// A copy of the stored records. Changes to it last only once they are Put and written.
struct Assignment {
  // Empty unless the lease was given to this machine.
  static absl::StatusOr<std::optional<Assignment>> Load(const Store& store, uint64_t machine,
                                                        const v1::Lease& lease);

  // False once the job has ended or the lease was taken away.
  bool IsCurrent() const;

  // True if the job's steps may ask for this commit's files.
  bool Needs(const std::string& commit) const;

  // The stage that the agent was last given, with the values of its secrets.
  absl::StatusOr<v1::Stage> CurrentStage(const Store& store) const;

  // Moves on to the next stage, or completes the job if there is none. Measuring starts where an
  // earlier attempt on this machine left off.
  // `further` is what follows if the rounds that were planned are done.
  absl::StatusOr<std::optional<v1::Stage>> Advance(const Store& store,
                                                   const std::optional<v1::Stretch>& further,
                                                   Batch& batch);

  // What the referee makes of the job's launches so far. Slow for a large job.
  absl::StatusOr<std::optional<v1::Stretch>> Consult(const results::Referee& referee,
                                                     Launches& launches) const;

  // Takes in how a step ended. Results count under their attempt even if that is not current.
  absl::Status Record(const v1::StepResult& result, const Interpretation& found,
                      std::string collected, Launches& launches, Batch& batch);

  void Put(Batch& batch) const;

  v1::Lease lease;
  v1::Run run;
  v1::Job job;
  v1::Attempt attempt;
};

}  // namespace perflab::controller
