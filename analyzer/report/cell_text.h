// The parts of a cell in words, for every kind of report.
#pragma once

#include <optional>
#include <string>

#include "common/output/page.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// The verdict, or the status if there is none.
output::Text ResultText(const v1::Subject& subject, const v1::Cell& cell);

std::string IntervalText(const v1::Cell& cell);
std::string AllocationText(const v1::Cell& cell);

// "20 rounds", "exact".
std::string BasisText(const v1::Cell& cell);

// Of the side with more modes: "several?", "bimodal", "multimodal", or empty.
std::string ModalityText(const v1::Cell& cell);
std::string ModalityText(double m_value);

// The benchmark, with the metric unless that is time.
std::string TitleOf(const v1::Subject& subject);

// About `longest` bytes of both its ends, since names tend to differ in their last parameters.
std::string ElideMiddle(const std::string& name, size_t longest);

// The diff's mean over the base's, as BenchmarkDotNet gives it: not a speed ratio.
struct MeanRatio {
  double ratio = 0;
  std::optional<double> deviation;
};
std::optional<MeanRatio> MeanRatioOf(const v1::Cell& cell);

}  // namespace perflab::analyzer
