// The changes that a job goes through. No I/O.
#pragma once

#include <string>

#include "absl/time/time.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

constexpr int kMostFailuresKept = 20;
constexpr int kMostHintsKept = 20;

void StartAttempt(v1::Job& job, absl::Time now);

// After a fault of the lab, as opposed to the user's commands: queues the job again, or fails it if
// that makes `most_faults` in a row.
void InterruptJob(v1::Job& job, const std::string& cause, uint32_t most_faults, absl::Time now);

void EndJob(v1::Job& job, v1::State state, const std::string& message, absl::Time now);

// Ends a job that has no step left.
void CompleteJob(v1::Job& job, absl::Time now);

// Says so in a job that has just ended without finding any benchmark that its run asks for.
void NoteUnmatchedFilters(const v1::Run& run, v1::Job& job);

void AddFailure(v1::Job& job, v1::StepFailure failure);

void AddHint(v1::Job& job, const std::string& hint);

// Starts a measuring stage, with this many launches still to come in the job.
void PlanLaunches(v1::Job& job, uint64_t launches_left, absl::Time now);

void CountLaunch(v1::Job& job, absl::Time now);

}  // namespace perflab::controller
