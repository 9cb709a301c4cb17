// What an alert's report says of one series.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/alerts/finding.h"
#include "common/output/page.h"

namespace perflab::analyzer {

constexpr uint32_t kPointsInReportPlot = 144;

// Refers to all that it is given.
class AlertSeries {
 public:
  AlertSeries(const BranchHistory& results, const v1::Range& range, const v1::Movement& movement);

  static std::vector<output::TextColumn> Columns();
  std::vector<output::Text> Row(const std::string& name) const;

  // "2.17": the level after over the level before.
  std::string TestOverBase() const;
  std::string PlatformName() const;

  // Its graph, its histograms and the checks.
  void WriteDetails(const v1::Settings& settings, output::Page& page) const;

 private:
  std::vector<std::string> Checks() const;

  const BranchHistory& results_;
  const v1::Movement& movement_;
  std::optional<uint32_t> series_;
  BeforeAndAfter sides_;  // Empty if the series or the range has left the branch.
};

}  // namespace perflab::analyzer
