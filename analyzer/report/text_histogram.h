#pragma once

#include <string>

#include "common/output/page.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// Draws the samples as rows of @ under a heading. Does nothing without samples.
void WriteHistogram(const std::string& heading, const v1::Subject& subject,
                    const v1::Distribution& distribution, output::Page& page);

}  // namespace perflab::analyzer
