#include "analyzer/report/history_svg.h"

#include <algorithm>
#include <array>
#include "absl/strings/str_format.h"
#include "analyzer/matrix/row_scope.h"
#include "analyzer/report/cell_text.h"
#include "analyzer/statistics/descriptive.h"
#include "common/output/quantity.h"
#include "common/text/escape.h"
#include "model/alert_queries.h"

namespace perflab::analyzer {
namespace {

constexpr double kGraphWidth = 800;
constexpr double kPlotLeft = 80;
constexpr double kPlotRight = 785;
constexpr double kPlotTop = 36;
constexpr double kPlotBottom = 250;
constexpr int kGridLines = 4;
constexpr size_t kLegendColumns = 3;
constexpr size_t kPointsOfFirstLevel = 10;
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#a8508c", "#8a6d00", "#555555"};
constexpr std::array kDashes = {"none", "7 3", "2 3", "9 3 2 3", "4 4"};

std::string SvgText(double x, double y, const char* anchor, const std::string& label) {
  return absl::StrFormat(R"(<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>)", x, y, anchor,
                         text::EscapeHtml(text::Printable(label)));
}

std::vector<double> DrawnValues(const v1::Series& series, bool relative) {
  std::vector<double> values(series.values().begin(), series.values().end());
  const double first =
      statistics::Median(std::span(values).first(std::min(values.size(), kPointsOfFirstLevel)));
  for (double& value : values) value /= relative && first != 0 ? first : 1;
  return values;
}

}  // namespace

std::string HistorySvg(const v1::History& history) {
  const bool relative = history.series_size() > 1;
  const v1::Subject& subject = history.series(0).subject();
  std::vector<std::vector<double>> drawn;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  uint32_t first = UINT32_MAX;
  uint32_t last = 0;
  for (const v1::Series& series : history.series()) {
    const auto [least, most] =
        std::ranges::minmax(drawn.emplace_back(DrawnValues(series, relative)));
    low = std::min(low, least);
    high = std::max(high, most);
    first = std::min(first, series.revisions(0));
    last = std::max(last, *series.revisions().rbegin());
  }
  const double margin = high > low ? (high - low) / 12 : std::max(std::abs(high), 1.0) / 10;
  low -= margin;
  high += margin;
  const auto x_of = [&](uint32_t at) {
    return std::lerp(kPlotLeft, kPlotRight, (at - first) / std::max(1.0, 1.0 * last - first));
  };
  const auto y_of = [&](double value) {
    return std::lerp(kPlotBottom, kPlotTop, (value - low) / (high - low));
  };

  std::string body =
      SvgText(kPlotLeft, 20, "start",
              TitleOf(subject) + (relative ? ", against each platform's first values" : ""));
  for (int line = 0; line <= kGridLines; ++line) {
    const double value = std::lerp(low, high, 1.0 * line / kGridLines);
    absl::StrAppendFormat(&body, R"(<path d="M%g %.1fH%g" stroke="#e3e6ea"/>)", kPlotLeft,
                          y_of(value), kPlotRight);
    body +=
        SvgText(kPlotLeft - 8, y_of(value) + 4, "end",
                relative ? output::RatioText(value) : output::QuantityText(value, subject.unit()));
  }
  body += SvgText(kPlotLeft, kPlotBottom + 18, "start",
                  model::ShortId(history.revisions(static_cast<int>(first)).id()));
  body += SvgText(kPlotRight, kPlotBottom + 18, "end",
                  model::ShortId(history.revisions(static_cast<int>(last)).id()));
  double bottom = 0;
  for (size_t at = 0; at < drawn.size(); ++at) {
    const v1::Series& series = history.series(static_cast<int>(at));
    const char* colour = kColours[at % kColours.size()];
    std::string path;
    for (int point = 0; point < series.values_size(); ++point)
      absl::StrAppendFormat(&path, "%c%.1f %.1f", point == 0 ? 'M' : 'L',
                            x_of(series.revisions(point)), y_of(drawn[at][point]));
    const size_t row = at / kLegendColumns;
    const double left = kPlotLeft + static_cast<double>(at % kLegendColumns) *
                                        (kPlotRight - kPlotLeft) / kLegendColumns;
    bottom = kPlotBottom + 42 + 18 * static_cast<double>(row);
    absl::StrAppendFormat(
        &body,
        R"(<path d="%sh0M%g %gh28" fill="none" stroke="%s" stroke-width="1.5" stroke-linecap="round" stroke-dasharray="%s"/>)",
        path, left, bottom - 4, colour, kDashes[at % kDashes.size()]);
    body += SvgText(left + 34, bottom, "start", DisplayNameOf(series.platform()));
    for (const v1::Series::Mark& mark : series.marks()) {
      absl::StrAppendFormat(&body, R"(<circle cx="%.1f" cy="%.1f" r="4" fill="%s" stroke="%s"/>)",
                            x_of(series.revisions(static_cast<int>(mark.point()))),
                            y_of(drawn[at][mark.point()]),
                            mark.annotation().empty() ? colour : "white", colour);
    }
  }
  return absl::StrFormat(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%g" font-family="sans-serif" font-size="12" fill="#24292f" role="img">)"
      R"(<title>%s</title><rect width="100%%" height="100%%" fill="white"/>%s</svg>)",
      kGraphWidth, bottom + 12, text::EscapeHtml(text::Printable(TitleOf(subject))), body);
}

}  // namespace perflab::analyzer
