#include "analyzer/matrix/options.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "common/config/selector.h"
#include "common/formats/units.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

constexpr double kUsualNoiseNanoseconds = 0.3;

bool IsSound(const v1::Threshold& threshold) {
  const double amount = threshold.relative() + threshold.nanoseconds();
  return threshold.amount_case() != v1::Threshold::AMOUNT_NOT_SET && std::isfinite(amount) &&
         amount >= 0;
}

}  // namespace

absl::StatusOr<v1::Threshold> ParseThreshold(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  double amount = 0;
  const auto [end, error] = absl::from_chars(text.begin(), text.end(), amount);
  const absl::string_view written = absl::StripAsciiWhitespace(text.substr(end - text.begin()));
  v1::Threshold threshold;
  if (written == "%") {
    threshold.set_relative(amount / 100);
  } else if (const formats::Unit unit = formats::NormaliseUnit(written);
             !written.empty() && unit.name == formats::kNanoseconds) {
    threshold.set_nanoseconds(amount * unit.scale);
  }
  if (error == std::errc() && IsSound(threshold)) return threshold;
  return BadInput(text::Quoted(text),
                  " is not a size of change; write a share or a time, with its ",
                  "unit, such as 5%, 2.5%, 10ms or 0.3ns");
}

absl::StatusOr<v1::MatrixOptions> CompleteOptions(v1::MatrixOptions options) {
  if (!options.has_threshold()) options.mutable_threshold()->set_relative(kUsualThreshold);
  if (!options.has_noise()) options.mutable_noise()->set_nanoseconds(kUsualNoiseNanoseconds);
  if (!IsSound(options.threshold()) || !IsSound(options.noise())) {
    return BadInput("the threshold and the noise floor must be finite and not negative");
  }
  RETURN_IF_ERROR(config::Selector::Parse(options.selector()).status());
  return options;
}

}  // namespace perflab::analyzer
