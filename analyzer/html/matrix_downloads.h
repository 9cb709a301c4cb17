// The files that a matrix's page offers for download.
#pragma once

#include <string>

#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// Its worst benchmarks and its summary.
std::string MarkdownOf(const v1::Matrix& matrix);

// A line for each cell, in the order of the heat map.
std::string CsvOf(const v1::Matrix& matrix);

}  // namespace perflab::analyzer
