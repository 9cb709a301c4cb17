// A matrix's cells as tables for people.
#pragma once

#include "common/output/page.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

struct TableOptions {
  bool ratio_only = false;  // Leave out the base's and the diff's values.
  bool full_names = false;  // In one table for all benchmarks, never shorten their names.
  bool histograms = false;
};

// Main rows, and the others that tell more than those do.
std::vector<const v1::Row*> RowsWorthShowing(const v1::Matrix& matrix);

// A side's name, with its commit's hash and subject if it has those.
std::string ArmDescription(const v1::Arm& arm);

// What a ratio means, and the threshold.
std::string RatioLegend(const v1::Matrix& matrix);

// What was compared, and how to read it.
void WriteLegend(const v1::Matrix& matrix, output::Page& page);

// For a matrix without a base.
void WriteValuesTable(const v1::Matrix& matrix, output::Page& page);

// Whichever of these three suits the matrix.
void WriteCellTables(const v1::Matrix& matrix, const TableOptions& options, output::Page& page);

}  // namespace perflab::analyzer
