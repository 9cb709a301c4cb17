// How a paced job's launches measure. No I/O.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "controller/planning/stages.h"
#include "controller/planning/suite_plan.h"
#include "model/pacer.h"

namespace perflab::controller {

// What listing a suite showed of its harness.
struct ListingFacts {
  std::optional<v1::Usage> least_usage;  // Of any arm.
  bool whole_seconds = false;
};

// For a run with a fixed number of rounds: as near to `wished` as the harness allows, or else the
// steady length.
v1::Method FixedMethod(const SuitePlan& plan, const ListingFacts& facts, const v1::Method& wished);

// Makes a launch or a listing measure by this method, and tags it with the method.
void ApplyMethod(const SuitePlan& plan, v1::Method method, v1::Step& step);

// A listing that shows whether the harness takes short lengths, if that is in doubt.
std::optional<v1::Step> TrialStep(const SuitePlan& plan, uint32_t arm);

// Tells the user what the command's own timing flags cost. Empty if it has none.
std::string CostHint(const SuitePlan& plan, const v1::StepResult& launch);

// The suite as a pacer sees it, without its known noise. It lists nothing if the job has nothing
// to measure in it.
model::PacedSuite PacedSuiteOf(const SuitePlan& plan, const Listings& listings,
                               const ListingFacts& facts);

// `launches_left` is of this stage alone.
MeasuringStage PlannedSteps(const v1::Run& run, const v1::Job& job, const Listings& listings,
                            const v1::StagePlan& stage, uint64_t first_slot);

}  // namespace perflab::controller
