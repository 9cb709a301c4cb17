#include "analyzer/report/text_plot.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "common/output/quantity.h"
#include "model/alert_queries.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kPlotWidth = 72;
constexpr size_t kPlotHeight = 11;
constexpr size_t kWidestPoint = 4;

}  // namespace

std::vector<double> MovingAverage(std::span<const double> values, size_t window) {
  std::vector<double> averages;
  long double sum = 0;
  for (size_t at = 0; at < values.size(); ++at) {
    sum += values[at];
    if (at >= window) sum -= values[at - window];
    averages.push_back(
        static_cast<double>(sum / static_cast<long double>(std::min(at + 1, window))));
  }
  return averages;
}

void WritePlot(const v1::Series& series, const std::vector<v1::Revision>& revisions, size_t window,
               output::Page& page) {
  const std::span<const double> values(series.values().data(), series.values().size());
  const auto [low, high] = std::ranges::minmax(values);
  const size_t height = low == high ? 1 : kPlotHeight;
  const size_t width = std::min(kPlotWidth, values.size() * kWidestPoint);
  const auto column = [&](size_t point) { return point * width / values.size(); };
  // One more line for the axis.
  std::vector<std::string> lines(height, std::string(width, ' '));
  lines.emplace_back(width, '_');
  const auto draw = [&](std::span<const double> points, char mark) {
    for (size_t at = 0; at < points.size(); ++at) {
      const double depth = low == high ? 0 : std::clamp((high - points[at]) / (high - low), 0., 1.);
      lines[std::lround(depth * static_cast<double>(height - 1))][column(at)] = mark;
    }
  };
  draw(values, '.');
  draw(MovingAverage(values, window), '*');

  const std::string& unit = series.subject().unit();
  const auto name = [&](size_t point) {
    return model::ShortId(revisions[series.revisions(static_cast<int>(point))].id());
  };
  std::vector<std::string> notes;
  for (const v1::Series::Mark& mark : series.marks()) {
    const bool annotated = !mark.annotation().empty();
    lines.back()[column(mark.point())] = annotated ? '!' : '^';
    std::string note = absl::StrCat(annotated ? "! " : "^ ", name(mark.point()), ": ");
    if (mark.has_before()) {
      absl::StrAppend(&note, output::QuantityText(mark.before(), unit), " to ",
                      output::QuantityText(mark.after(), unit), annotated ? ", as " : "");
    }
    notes.push_back(note + mark.annotation());
  }
  for (size_t row = 0; row < lines.size(); ++row) {
    const bool labelled = row < height && row % (kPlotHeight / 2) == 0;
    const double level = std::lerp(high, low, static_cast<double>(row) / (kPlotHeight - 1));
    lines[row] = absl::StrFormat("%11s |%s", labelled ? output::QuantityText(level, unit) : "",
                                 absl::StripTrailingAsciiWhitespace(lines[row]));
  }
  lines.push_back(absl::StrFormat("%11s  %s to %s;  . a value  * the mean of the last %d", "",
                                  name(0), name(values.size() - 1), window));
  lines.insert(lines.end(), notes.begin(), notes.end());
  page.Preformatted(lines);
}

}  // namespace perflab::analyzer
