// Fields that several harnesses write alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "formats/core/result.h"
#include "formats/core/units.h"
#include "formats/syntax/json.h"

namespace perflab::formats {

// What a harness's own name for a value stands for.
struct MetricAndUnit {
  std::string name;
  Unit unit;
};

// The summary of an object that has a "median" or "mean", and perhaps "stddev", "min" and "max".
// Empty if it has neither.
std::optional<Summary> StatedSummary(Json object);

// "(size=10, kind=a)" for an object of parameters. Empty if there are none.
std::string ParameterList(Json parameters);

// A count of cores as a file writes it, or 0.
uint32_t CoreCount(absl::string_view written);

// The metric of a user's counter, kept apart from the metrics whose unit and meaning are fixed.
std::string CounterMetric(absl::string_view name);

// "CPython 3.12.0". Empty without a version.
std::string Versioned(absl::string_view name, absl::string_view version);

// A number that a program has printed with a decimal point, perhaps with separators of thousands.
// Fails the source if it is none.
double PrintedNumber(absl::string_view written, Source& source, Location location);

// The same with its unit, as a time in ns. "m" is minutes.
double PrintedTime(absl::string_view number, absl::string_view unit, Source& source,
                   Location location);

// JMH and Google Benchmark print three decimals, which leaves such a value a single digit. It then
// stands for a range.
constexpr double kLastDecimal = 0.001;
inline bool IsCoarse(double printed) { return printed < 10 * kLastDecimal; }
inline Summary CoarseSummary(double printed) { return {.centre = printed, .error = kLastDecimal}; }

// For a line that starts like a result, but cannot be read as one.
void FailAsDamaged(absl::string_view line, Source& source);

}  // namespace perflab::formats
