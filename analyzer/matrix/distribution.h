#pragma once

#include "analyzer/matrix/cell_values.h"

namespace perflab::analyzer {

// Describes `side`. Its histogram's bins also cover `other`, which may be empty.
v1::Distribution DistributionOf(const SideValues& side, const SideValues& other);

}  // namespace perflab::analyzer
