// Counts of verdicts, with geometric means. Each benchmark counts by its main metric.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzer/matrix/geometric_mean.h"
#include "common/output/page.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// Of some of a matrix's main cells, as the last columns of a table.
class Totals {
 public:
  // Of none so far.
  explicit Totals(const v1::Matrix& matrix);

  static std::vector<output::TextColumn> Columns(std::vector<output::TextColumn> leading);

  void Add(const v1::Row& row, const v1::Cell& cell);

  const GeometricMean& mean() const { return mean_; }
  std::vector<output::Text> Cells(std::vector<output::Text> leading) const;

 private:
  GeometricMean mean_;
  std::map<std::string, int> counts_;  // By word. Those that are shown even if 0 are always there.
};

std::vector<Totals> TotalsByPlatform(const v1::Matrix& matrix);

// Empty if it is of nothing.
std::string MeanText(const GeometricMean& mean);

// "The geometric mean is of time, and leaves out size." Empty if there is no mean.
std::string MeanLegend(const v1::Matrix& matrix);

// For each platform, then the better and the worse over all of them.
void WriteSummary(const v1::Matrix& matrix, output::Page& page);

// By architecture, operating system and namespace.
void WriteBreakdown(const v1::Matrix& matrix, output::Page& page);

}  // namespace perflab::analyzer
