#pragma once

#include "analyzer/detect/steps.h"
#include "analyzer/matrix/verdict.h"
#include "perflab/v1/result.pb.h"
#include "perflab/v1/settings.pb.h"

namespace perflab::analyzer {

// What a complete rule means for a series of this subject.
detect::Floors FloorsOf(const v1::Rule& rule, const v1::Subject& subject);

}  // namespace perflab::analyzer
