#include "analyzer/report/cell_text.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "common/output/quantity.h"
#include "common/text/escape.h"
#include "formats/core/result.h"
#include "model/display_text.h"

namespace perflab::analyzer {

output::Text ResultText(const v1::Subject& subject, const v1::Cell& cell) {
  using output::Tone;
  if (cell.status() != v1::STATUS_OK) {
    return {model::Capitalised(model::EnumText(cell.status())),
            cell.status() == v1::STATUS_FAILED ? Tone::kBad : Tone::kNeutral};
  }
  output::Text result{model::Capitalised(model::VerdictTextFor(subject, cell.verdict()))};
  if (cell.verdict() == v1::VERDICT_SLOWER) result.tone = Tone::kBad;
  if (cell.verdict() == v1::VERDICT_FASTER) result.tone = Tone::kGood;
  if (cell.verdict() == v1::VERDICT_SAME && cell.inconclusive()) result.text = "Inconclusive";
  return result;
}

std::string IntervalText(const v1::Cell& cell) {
  if (!cell.has_ratio_low() || cell.exact()) return "";
  return absl::StrCat(output::RatioText(cell.ratio_low()), "-",
                      output::RatioText(cell.ratio_high()));
}

std::string AllocationText(const v1::Cell& cell) {
  if (!cell.has_allocation_change()) return "";
  return absl::StrCat(cell.allocation_change() >= 0 ? "+" : "",
                      output::QuantityText(cell.allocation_change(), formats::kBytes));
}

std::string BasisText(const v1::Cell& cell) {
  if (cell.exact()) return "exact";
  if (cell.identical()) return "identical";
  std::string word = model::EnumText(cell.basis());
  if (cell.basis() == v1::BASIS_ROUNDS) {
    return output::CountText(cell.base_count(), cell.rechecked() ? "fresh round" : "round") +
           (cell.layouts() > 0 ? ", " + output::CountText(cell.layouts(), "layout") : "") +
           (cell.method().at_once() ? ", at once" : "");
  }
  if (cell.basis() != v1::BASIS_LAUNCHES && cell.basis() != v1::BASIS_SAMPLES) return word;
  return absl::StrCat(cell.base_count(), "+", cell.diff_count(), " ", word);
}

std::string ModalityText(const v1::Cell& cell) { return ModalityText(cell.m_value()); }

std::string ModalityText(double m_value) {
  // BenchmarkDotNet's limits.
  constexpr double kMultimodal = 4.2;
  constexpr double kBimodal = 3.2;
  constexpr double kPerhapsSeveral = 2.8;
  if (m_value > kMultimodal) return "multimodal";
  if (m_value > kBimodal) return "bimodal";
  return m_value > kPerhapsSeveral ? "several?" : "";
}

std::string TitleOf(const v1::Subject& subject) {
  if (subject.metric() == formats::kTime) return subject.benchmark();
  return absl::StrCat(subject.benchmark(), " [", subject.metric(), "]");
}

std::string ElideMiddle(const std::string& name, size_t longest) {
  if (name.size() <= longest) return name;
  size_t head = longest / 2 - 3;
  size_t tail = name.size() - longest / 2;
  while (text::ContinuesCharacter(name[head])) --head;
  while (text::ContinuesCharacter(name[tail])) ++tail;
  return absl::StrCat(name.substr(0, head), "...", name.substr(tail));
}

std::optional<MeanRatio> MeanRatioOf(const v1::Cell& cell) {
  const v1::Summary& base = cell.base_distribution().summary();
  const v1::Summary& diff = cell.diff_distribution().summary();
  const double base_mean = base.has_mean() && diff.has_mean() ? base.mean() : base.centre();
  const double diff_mean = base.has_mean() && diff.has_mean() ? diff.mean() : diff.centre();
  if (base_mean <= 0 || diff_mean <= 0) return std::nullopt;
  MeanRatio result{.ratio = diff_mean / base_mean};
  if (base.has_stddev() && diff.has_stddev()) {
    result.deviation =
        result.ratio * std::hypot(base.stddev() / base_mean, diff.stddev() / diff_mean);
  }
  return result;
}

}  // namespace perflab::analyzer
