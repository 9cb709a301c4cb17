// How a paced job's launches measure. No I/O.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/pacer.h"
#include "controller/planning/stages.h"
#include "controller/planning/suite_plan.h"

namespace perflab::controller {

// What listing a suite showed of its harness.
struct ListingFacts {
  std::optional<v1::Usage> least_usage;  // Of any arm.
  bool whole_seconds = false;
};

// For a run with a fixed number of rounds: as near to `wished` as the harness allows, or else the
// steady length.
v1::Method FixedMethod(const SuitePlan& plan, const ListingFacts& facts, const v1::Method& wished);

// Makes a launch or a listing measure so, and tags it.
void ApplyMethod(const SuitePlan& plan, v1::Method method, v1::Step& step);

// A listing that shows whether the harness takes short lengths, if that is in doubt.
std::optional<v1::Step> TrialStep(const SuitePlan& plan, uint32_t arm);

// Empty unless the command's own flags decide how it measures.
std::string CostHint(const SuitePlan& plan, const v1::StepResult& launch);

// Without what is known of its noise. It lists nothing if the job has nothing to measure in it.
results::PacedSuite PacedSuiteOf(const SuitePlan& plan, const Listings& listings,
                                 const ListingFacts& facts);

// `launches_left` is of this stage alone.
Measuring PlannedSteps(const v1::Run& run, const v1::Job& job, const Listings& listings,
                       const v1::StagePlan& stage, uint64_t first_slot);

}  // namespace perflab::controller
