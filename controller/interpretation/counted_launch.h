// Makes sense of a launch whose instructions were counted. No I/O.
#pragma once

#include "controller/interpretation/interpret.h"
#include "controller/planning/suite_plan.h"

namespace perflab::controller {

// As InterpretLaunch does. A benchmark's only metric is its instructions, since its time under a
// counter means nothing.
Interpretation InterpretCountedLaunch(const SuitePlan& plan, const v1::StepResult& result,
                                      const std::string& collected);

}  // namespace perflab::controller
