#pragma once

#include <span>
#include <vector>

namespace perflab::detect {

// The indexes at which a new level may start, in order: the best fit of levels to the values, with
// a capped quadratic loss and a low penalty for each change. It errs towards too many.
std::vector<size_t> ProposeStarts(std::span<const double> values, double spread);

}  // namespace perflab::detect
