#include "analyzer/report/calibration_table.h"

#include <algorithm>
#include <cmath>
#include "absl/strings/str_format.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/statistics/descriptive.h"
#include "analyzer/statistics/distributions.h"

namespace perflab::analyzer {
namespace {

struct CalibratedCell {
  double detectable;
  const v1::Row* row;
  const v1::Cell* cell;
};

output::Field Percent(double share) { return {share, absl::StrFormat("%.1f%%", 100 * share)}; }

// The smallest change, as a share, that this cell's rounds would tell from none nine times in ten.
// Empty if it has no interval.
std::optional<double> DetectableChange(const v1::Cell& cell) {
  if (!cell.has_ratio_low()) return std::nullopt;
  const double half_interval = std::log(cell.ratio_high() / cell.ratio_low()) / 2;
  return std::expm1(half_interval *
                    (1 + statistics::NormalQuantile(0.9) / statistics::NormalQuantile(0.975)));
}

}  // namespace

void WriteCalibration(const v1::Matrix& matrix, size_t noisiest,
                      const output::Destination& destination) {
  std::vector<std::vector<CalibratedCell>> platforms(matrix.platforms_size());
  for (const v1::Row& row : matrix.rows()) {
    for (const v1::Cell& cell : row.cells()) {
      if (const auto detectable = DetectableChange(cell); detectable && row.main())
        platforms[cell.platform()].push_back({*detectable, &row, &cell});
    }
  }
  constexpr output::Align kRight = output::Align::kRight;
  output::Sheet sheet(destination, {{"machine", "Machine"},
                                    {"configuration", "Configuration"},
                                    {"rounds", "Rounds", kRight},
                                    {"benchmarks", "Benchmarks", kRight},
                                    {"false_verdicts", "False verdicts", kRight},
                                    {"detectable", "Detects", kRight},
                                    {"benchmark", "Noisiest"},
                                    {"benchmark_detectable", "Detects there", kRight}});
  for (std::vector<CalibratedCell>& cells : platforms) {
    std::ranges::stable_sort(cells, std::greater<>(), &CalibratedCell::detectable);
    std::vector<double> detectable_changes;
    std::ranges::transform(cells, std::back_inserter(detectable_changes),
                           &CalibratedCell::detectable);
    const auto false_verdicts =
        static_cast<uint64_t>(std::ranges::count_if(cells, [](const CalibratedCell& one) {
          return one.cell->verdict() == v1::VERDICT_SLOWER ||
                 one.cell->verdict() == v1::VERDICT_FASTER;
        }));
    for (size_t at = 0; at < std::min(noisiest, cells.size()); ++at) {
      const v1::Platform& platform = matrix.platforms(static_cast<int>(cells[at].cell->platform()));
      std::vector<output::Field> fields = {{platform.machine()},
                                           {platform.configuration()},
                                           {uint64_t{cells[at].cell->base_count()}},
                                           {uint64_t{cells.size()}},
                                           {false_verdicts},
                                           Percent(statistics::Median(detectable_changes))};
      for (output::Field& field : fields) {
        if (at > 0) field.shown = "";
      }
      fields.push_back({TitleOf(cells[at].row->subject())});
      fields.push_back(Percent(cells[at].detectable));
      sheet.Add(fields);
    }
  }
  sheet.Finish();
}

}  // namespace perflab::analyzer
