#pragma once

#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

// Judges every cell, and puts rows and platforms in order. No I/O.
v1::Matrix BuildMatrix(Comparison comparison);

}  // namespace perflab::analyzer
