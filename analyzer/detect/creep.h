#pragma once

#include <optional>
#include <span>

#include "analyzer/detect/steps.h"

namespace perflab::detect {

// A drift that passes the floors, in values that hold no step. In the result, `begin` is the last
// point at the old level, `start` the first after it, and `end` one past the first at the new.
std::optional<Step> FindCreep(std::span<const double> values, const Floors& floors);

}  // namespace perflab::detect
