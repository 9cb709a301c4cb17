// One attempt at a job: what to ask of the agent next, and what its reports change.
#pragma once

#include <optional>
#include <string>

#include "controller/ingest/launch_store.h"
#include "controller/interpretation/interpret.h"
#include "controller/store/store.h"
#include "model/extra_rounds_rule.h"
#include "model/pacer.h"
#include "perflab/v1/store.pb.h"

namespace perflab::controller {

// What a job is to measure after the stage that has just ended.
struct NextWork {
  std::optional<v1::Stretch> extra_rounds;  // Once the rounds that were planned are done.
  v1::StagePlan plan;                       // In a job that has a pacer.
  uint64_t launches_left = 0;               // The pacer's estimate.
};

// A copy of the stored records. Changes to it last only once they are Put and written.
struct Assignment {
  // Empty unless the lease was given to this machine.
  static absl::StatusOr<std::optional<Assignment>> Load(const Store& store, uint64_t machine,
                                                        const v1::Lease& lease);

  // Empty unless the lease is current, and this is its load machine.
  static absl::StatusOr<std::optional<Assignment>> LoadForLoadMachine(const Store& store,
                                                                      uint64_t machine,
                                                                      const v1::Lease& lease);

  // False once the job has ended or the lease was taken away.
  bool IsCurrent() const;

  // True if the job's steps may ask for this commit's files.
  bool Needs(const std::string& commit) const;

  // The stage that the agent was last given, with the values of its secrets.
  absl::StatusOr<v1::Stage> CurrentStage(const Store& store) const;

  // Moves on to the next stage, or completes the job if there is none. Measuring starts where an
  // earlier attempt on this machine left off.
  absl::StatusOr<std::optional<v1::Stage>> Advance(const Store& store, const NextWork& next_work,
                                                   Batch& batch);

  // Gives the parts of the job's launches on this machine whose ids are above `after`.
  absl::Status ReadLaunches(LaunchStore& launches, uint64_t after,
                            const std::function<void(const v1::Subject&)>& take_subject,
                            const std::function<void(const v1::Launch&)>& take_part) const;

  // The rounds that the rule would add, given the job's launches so far. Slow for a large job.
  absl::StatusOr<std::optional<v1::Stretch>> AskForExtraRounds(
      const model::ExtraRoundsRule& extra_rounds_rule, LaunchStore& launches) const;

  // The suites that are ready to be measured, after the first stage.
  absl::StatusOr<std::vector<model::PacedSuite>> PacedSuites(const Store& store) const;

  // Takes in how a step ended. Results count under their attempt even if that is not current.
  absl::Status Record(const Store& store, const v1::StepResult& result, const Interpretation& found,
                      std::string collected, LaunchStore& launches, Batch& batch);

  void Put(Batch& batch) const;

  v1::Lease lease;
  v1::Run run;
  v1::Job job;
  v1::Attempt attempt;
};

}  // namespace perflab::controller
