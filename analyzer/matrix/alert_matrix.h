// The matrix that shows an alert. No I/O.
#pragma once

#include "perflab/v1/alert.pb.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// `stored` compares the two ends of the alert's range. Only the alert's rows are left, the largest
// change first. Two points may be missing on a platform, or too few to show what a whole series
// does, so unless paired rounds say otherwise, such a cell gets the series' levels. They are the
// Same if they are no more than `least` apart.
v1::Matrix MatrixOfAlert(v1::Matrix stored, const v1::Alert& alert,
                         const v1::Threshold& least = {});

}  // namespace perflab::analyzer
