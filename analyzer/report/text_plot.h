// A series as a graph of characters, which shows wherever text does.
#pragma once

#include <span>
#include <vector>

#include "common/output/page.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// For each value, the mean of it and those before it, `window` in all where there are as many.
std::vector<double> MovingAverage(std::span<const double> values, size_t window);

// With its steps and annotations beneath. The series must have a point.
void WritePlot(const v1::Series& series, const std::vector<v1::Revision>& revisions, size_t window,
               output::Page& page);

}  // namespace perflab::analyzer
