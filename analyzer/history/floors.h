#pragma once

#include "analyzer/detect/steps.h"
#include "perflab/v1/result.pb.h"
#include "perflab/v1/settings.pb.h"

namespace perflab::analyzer {

// What a complete rule means for a series of this subject.
detect::Floors FloorsOf(const v1::Rule& rule, const v1::Subject& subject);

// True if going from `before` to `after` is for the worse.
inline bool IsWorse(const v1::Subject& subject, double before, double after) {
  return (subject.direction() == v1::DIRECTION_HIGHER_IS_BETTER) == (after < before);
}

}  // namespace perflab::analyzer
