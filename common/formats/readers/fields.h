// Fields that several harnesses write alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "common/formats/result.h"
#include "common/formats/syntax/json.h"

namespace perflab::formats {

// The summary of an object that has a "median" or "mean", and perhaps "stddev", "min" and "max".
// Empty if it has neither.
std::optional<Summary> StatedSummary(Json object);

// "(size=10, kind=a)" for an object of parameters. Empty if there are none.
std::string ParameterList(Json parameters);

// A count of cores as a file writes it, or 0.
uint32_t CoreCount(absl::string_view written);

// The metric of a user's counter, kept apart from the metrics whose unit and meaning are fixed.
std::string CounterMetric(absl::string_view name);

}  // namespace perflab::formats
