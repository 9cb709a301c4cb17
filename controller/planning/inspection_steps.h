// The tools that collect evidence, as steps. No I/O.

#pragma once

#include <span>
#include <string>
#include <vector>
#include "controller/planning/suite_plan.h"

namespace perflab::controller {

// For one arm and one batch. A failed step ends no other.
std::vector<v1::Step> InspectionSteps(const SuitePlan& plan, const v1::Inspection& inspection,
                                      const v1::Facts& facts, uint32_t arm,
                                      std::span<const std::string> listed);

}  // namespace perflab::controller
