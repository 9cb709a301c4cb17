// Works out what a launch under load measured, of the load and of the server. No I/O.
#pragma once

#include <string>

#include "controller/interpretation/interpret.h"
#include "controller/planning/suite_plan.h"

namespace perflab::controller {

// Any fault of the server or the load fails the whole launch, since a broken server is a fast one.
Interpretation InterpretServiceLaunch(const SuitePlan& plan, const v1::StepResult& result,
                                      const std::string& collected);

}  // namespace perflab::controller
