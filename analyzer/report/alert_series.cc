#include "analyzer/report/alert_series.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "analyzer/history/floors.h"
#include "analyzer/history/series_queries.h"
#include "analyzer/matrix/distribution.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/report/text_histogram.h"
#include "analyzer/report/text_plot.h"
#include "analyzer/statistics/descriptive.h"
#include "analyzer/statistics/welch_t_test.h"
#include "common/output/quantity.h"

namespace perflab::analyzer {
namespace {

// The checks keep the 5% of the reports that they come from, whatever the project's threshold.
constexpr double kCheckedChange = 0.05;
constexpr size_t kCheckedBuilds = 3;
constexpr double kOutlierSpreads = 3;
constexpr double kShareForEdge = 0.1;
constexpr size_t kReportWindow = 5;

std::string TrueOrFalse(bool truth) { return truth ? "True" : "False"; }
const char* YesOrNo(bool truth) { return truth ? "yes" : "no"; }

SideValues AsSide(const std::vector<double>& values) {
  return {.samples = values, .median = statistics::Median(values)};
}

}  // namespace

AlertSeries::AlertSeries(const BranchHistory& results, const v1::Range& range,
                         const v1::Movement& movement)
    : results_(results),
      movement_(movement),
      series_(results.Find(movement.subject(), movement.machine(), movement.configuration())) {
  if (const std::optional<RevisionSpan> span = SpanOf(results.timeline(), range); span && series_)
    sides_ = ValuesAround(results.PointsOf(*series_), *span);
}

std::vector<output::TextColumn> AlertSeries::Columns() {
  constexpr output::Align kRight = output::Align::kRight;
  return {{"Benchmark"},
          {"Platform"},
          {"Baseline", kRight},
          {"Test", kRight},
          {"Test/Base", kRight},
          {"Test Quality", kRight},
          {.title = "Modality", .shown_if_empty = true},
          {"Baseline Outlier"},
          {"Edge Detector"},
          {"Recovered"}};
}

std::vector<output::Text> AlertSeries::Row(const std::string& name) const {
  const std::string& unit = movement_.subject().unit();
  const std::vector<double>& before = sides_.before;
  const double level = movement_.before();
  const bool outlier =
      !before.empty() &&
      std::abs(before.back() - level) > kOutlierSpreads * movement_.spread() * std::abs(level);
  const auto near_new_level = std::ranges::count_if(before, [&](double value) {
    return std::abs(value - movement_.after()) < std::abs(value - level);
  });
  const bool on_edge = near_new_level > 1 && static_cast<double>(near_new_level) >=
                                                 kShareForEdge * static_cast<double>(before.size());
  return {{name},
          {PlatformName()},
          {output::QuantityText(level, unit)},
          {output::QuantityText(movement_.after(), unit)},
          {TestOverBase()},
          {absl::StrFormat("%.2f", movement_.spread())},
          {before.empty() ? "" : ModalityText(statistics::MValue(before).value_or(0))},
          {TrueOrFalse(outlier)},
          {TrueOrFalse(on_edge)},
          {movement_.recovered() ? "True" : ""}};
}

std::string AlertSeries::TestOverBase() const {
  return movement_.before() > 0 && movement_.after() >= 0
             ? output::RatioText(movement_.after() / movement_.before())
             : "from " + output::QuantityText(movement_.before(), movement_.subject().unit());
}

std::string AlertSeries::PlatformName() const {
  v1::Platform platform;
  platform.set_machine(movement_.machine());
  platform.set_configuration(movement_.configuration());
  return DisplayNameOf(platform);
}

std::vector<std::string> AlertSeries::Checks() const {
  const auto& [before, after] = sides_;
  const auto quantity = [&](double value) {
    return output::QuantityText(value, movement_.subject().unit());
  };
  const double sign = movement_.after() > movement_.before() ? 1 : -1;
  const auto passes = [&](double base, double value) {
    return sign * (value - base) > kCheckedChange * std::abs(base);
  };
  std::vector<std::string> checks = {
      absl::StrFormat("The detector: the level went from %s to %s, in a series that varies by "
                      "%.1f%%. Its evidence from this series alone is %.1f.",
                      quantity(movement_.before()), quantity(movement_.after()),
                      100 * movement_.spread(), movement_.evidence())};
  if (before.empty() || after.empty()) return checks;
  checks.push_back(absl::StrFormat("Over 5%%: %s. The baseline build gave %s, and the next %s.",
                                   YesOrNo(passes(before.back(), after[0])),
                                   quantity(before.back()), quantity(after[0])));
  const auto later = std::span(after).subspan(1, std::min(kCheckedBuilds, after.size() - 1));
  const size_t agreeing = std::ranges::count_if(later, std::bind_front(passes, before.back()));
  checks.push_back(absl::StrFormat(
      "Three later builds: %s. %d of the %d so far are over 5%% from the baseline build.",
      later.size() < kCheckedBuilds ? "not yet" : YesOrNo(agreeing == kCheckedBuilds), agreeing,
      later.size()));
  const double mean = statistics::Mean(before);
  checks.push_back(absl::StrFormat("The window: %s. The mean of the %d builds before is %s.",
                                   YesOrNo(passes(mean, after[0])), before.size(), quantity(mean)));
  if (before.size() < 2 || after.size() < 2) return checks;
  const statistics::Moments first = statistics::MomentsOf(before);
  const statistics::Moments second = statistics::MomentsOf(after);
  const statistics::TTestResult check = statistics::WelchTTest(first, second);
  checks.push_back(absl::StrFormat(
      "Welch's t: %s. t = (%.6g - %.6g) / sqrt(%.6g / %.0f + %.6g / %.0f) = %.4g, against %.4g; "
      "the relative change is %.4g.",
      YesOrNo(sign * check.t < check.critical && passes(first.mean, second.mean)), first.mean,
      second.mean, first.variance, first.count, second.variance, second.count, check.t,
      sign * check.critical, check.relative_change));
  return checks;
}

void AlertSeries::WriteDetails(const v1::Settings& settings, output::Page& page) const {
  page.Heading(absl::StrCat(TitleOf(movement_.subject()), " on ", PlatformName()));
  page.List(Checks());
  if (sides_.before.empty() || sides_.after.empty()) return;
  WritePlot(SeriesOf(results_, settings, *series_, kPointsInReportPlot),
            results_.timeline().revisions, kReportWindow, page);
  std::vector<double> both = sides_.before;
  both.insert(both.end(), sides_.after.begin(), sides_.after.end());
  WriteHistogram("Histogram of the builds on both sides", movement_.subject(),
                 DistributionOf(AsSide(both), {}), page);
}

}  // namespace perflab::analyzer
