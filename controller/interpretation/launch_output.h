// Works out, from a launch's results, log and exit, what became of each of its benchmarks. No I/O.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "controller/interpretation/interpret.h"
#include "controller/planning/suite_plan.h"
#include "formats/files/read.h"

namespace perflab::controller {

// Reads what a step collected. An empty `format` is recognised from the content.
absl::StatusOr<formats::ResultSet> ReadOutput(const std::string& bytes, const std::string& format,
                                              const std::string& pattern = "");

// Its failures do not yet name their suite and arm.
Interpretation InterpretLaunch(const v1::Run& run, const SuitePlan& plan,
                               const v1::StepResult& result, const std::string& collected);

}  // namespace perflab::controller
