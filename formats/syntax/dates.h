// Dates as programs, people and spreadsheets write them. A time without a zone is UTC, so that
// everybody means the same by it.
#pragma once

#include <optional>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace perflab::formats {

// ISO 8601, with a space or a T before the time.
std::optional<absl::Time> ParseIsoDate(absl::string_view text);

// The two ways to read 3/4/2024. Both are set and equal for a spelling such as 2024-03-04, while
// only one is set for 31/3/2024.
struct DateReadings {
  std::optional<absl::Time> month_first;
  std::optional<absl::Time> day_first;
};

// Also with slashes or points, with a month's name, or as seconds since 1970.
DateReadings ParseDate(absl::string_view text);

}  // namespace perflab::formats
