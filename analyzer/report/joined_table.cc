#include "analyzer/report/joined_table.h"

#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/report/text_histogram.h"
#include "common/output/quantity.h"
#include "formats/core/result.h"
#include "model/display_text.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

// One arm's results for one benchmark on one platform.
struct JoinedArm {
  std::string name;
  const v1::Subject* subject = nullptr;
  const v1::Cell* cell = nullptr;
  std::map<std::string, double> other_metrics;
};

// By benchmark, then by the arm's index; the base is 0.
using JoinedPlatform = std::map<std::string, std::map<size_t, JoinedArm>>;

std::string JoinedHeading(const v1::Matrix& matrix, v1::Platform platform) {
  if (!matrix.base().configuration().empty()) platform.clear_configuration();
  std::vector<std::string> parts = {DisplayNameOf(platform), model::OsTextOf(platform.facts()),
                                    platform.facts().arch(), platform.facts().processor()};
  std::erase(parts, "");
  return absl::StrJoin(parts, ", ");
}

void AddToArms(const v1::Matrix& matrix, size_t arm_index, const v1::Row& row, const v1::Cell& cell,
               std::map<size_t, JoinedArm>& arms) {
  if (!row.main()) {
    if (cell.has_base()) arms[0].other_metrics[row.subject().metric()] = cell.base();
    if (cell.has_diff()) arms[arm_index].other_metrics[row.subject().metric()] = cell.diff();
    return;
  }
  arms[arm_index] = {model::ShortName(matrix.diff()), &row.subject(), &cell};
  if (arms[0].cell != nullptr || !cell.has_base()) return;
  arms[0].name = model::ShortName(matrix.base());
  arms[0].subject = &row.subject();
  arms[0].cell = &cell;
}

const v1::Distribution& DistributionAt(size_t arm_index, const JoinedArm& arm) {
  return arm_index == 0 ? arm.cell->base_distribution() : arm.cell->diff_distribution();
}

std::vector<output::Text> JoinedRow(size_t arm_index, const JoinedArm& arm) {
  const v1::Summary& summary = DistributionAt(arm_index, arm).summary();
  std::vector<output::Text> row = {{TitleOf(*arm.subject)}, {arm.name}};
  const auto add = [&](bool present, double value) {
    row.push_back({present ? output::QuantityText(value, arm.subject->unit()) : "-"});
  };
  const bool only_centre = DistributionAt(arm_index, arm).has_summary() && !summary.has_median();
  add(summary.has_mean() || only_centre, summary.has_mean() ? summary.mean() : summary.centre());
  add(summary.has_error(), summary.error());
  add(summary.has_stddev(), summary.stddev());
  add(summary.has_median(), summary.median());
  add(summary.has_min(), summary.min());
  add(summary.has_max(), summary.max());
  const std::optional<MeanRatio> ratio = arm_index == 0 ? MeanRatio{1, 0} : MeanRatioOf(*arm.cell);
  row.push_back({ratio ? output::RatioText(ratio->ratio) : "-"});
  row.push_back({ratio && ratio->deviation ? absl::StrFormat("%.2f", *ratio->deviation) : "-"});
  for (const auto metric : {formats::kGen0, formats::kGen1, formats::kGen2, formats::kAllocated}) {
    const auto found = arm.other_metrics.find(std::string(metric));
    const absl::string_view unit = metric == formats::kAllocated ? formats::kBytes : "";
    row.push_back(
        {found == arm.other_metrics.end() ? "-" : output::QuantityText(found->second, unit)});
  }
  row.push_back(arm_index == 0 ? output::Text{"Base"} : ResultText(*arm.subject, *arm.cell));
  return row;
}

void WriteJoinedPlatform(const JoinedPlatform& benchmarks, bool histograms, output::Page& page) {
  output::TextTable table{.columns = {{"Benchmark"}, {"Arm"}}};
  for (const char* title : {"Mean", "Error", "StdDev", "Median", "Min", "Max", "Ratio", "RatioSD",
                            "Gen0", "Gen1", "Gen2", "Allocated"}) {
    table.columns.push_back({title, output::Align::kRight});
  }
  table.columns.push_back({"Result"});
  std::vector<std::pair<size_t, const JoinedArm*>> shown;
  std::vector<std::string> messages;
  for (const auto& [benchmark, arms] : benchmarks) {
    for (const auto& [arm_index, arm] : arms) {
      if (arm.cell == nullptr) continue;
      shown.emplace_back(arm_index, &arm);
      table.rows.push_back(JoinedRow(arm_index, arm));
      if (arm_index == 0 || arm.cell->message().empty()) continue;
      messages.push_back(absl::StrCat(benchmark, ", ", arm.name, ": ", arm.cell->message()));
    }
  }
  page.Table(table);
  page.List(messages);
  if (!histograms) return;
  for (const auto& [arm_index, arm] : shown) {
    WriteHistogram(absl::StrCat(TitleOf(*arm->subject), ", ", arm->name), *arm->subject,
                   DistributionAt(arm_index, *arm), page);
  }
}

}  // namespace

void WriteJoinedTables(std::span<const v1::Matrix> matrices, bool histograms, output::Page& page) {
  // Headings come from the first matrix that has the platform, since files' facts may differ.
  struct Section {
    std::string heading;
    JoinedPlatform benchmarks;
  };
  std::map<std::string, Section> platforms;
  for (size_t at = 0; at < matrices.size(); ++at) {
    const v1::Matrix& matrix = matrices[at];
    std::vector<JoinedPlatform*> by_index;
    for (const v1::Platform& platform : matrix.platforms()) {
      std::string key =
          matrix.base().configuration().empty() ? DisplayNameOf(platform) : platform.machine();
      if (matrix.project().empty() && matrix.platforms_size() == 1) key.clear();
      const auto [entry, is_new] = platforms.try_emplace(key);
      Section& section = entry->second;
      if (is_new) section.heading = JoinedHeading(matrix, platform);
      by_index.push_back(&section.benchmarks);
    }
    for (const v1::Row& row : matrix.rows()) {
      for (const v1::Cell& cell : row.cells()) {
        AddToArms(matrix, at + 1, row, cell,
                  (*by_index[cell.platform()])[row.subject().benchmark()]);
      }
    }
  }
  page.Paragraph(absl::StrCat(
      "Ratio is an arm's mean over that of the base, ", model::ShortName(matrices.front().base()),
      ": for times, over 1 is worse. Error is half the mean's 99.9% interval."));
  for (const auto& [key, platform] : platforms) {
    if (!platform.heading.empty()) page.Heading(platform.heading);
    WriteJoinedPlatform(platform.benchmarks, histograms, page);
  }
}

}  // namespace perflab::analyzer
