// What a metric's name tells of it, where its harness says nothing.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "formats/core/result.h"

namespace perflab::formats {

// Less is better for "p99-ns" or "cacheMisses". A time, size or rate stays unknown: if its reader
// gave it no direction, that was on purpose.
Direction DirectionByName(absl::string_view metric, absl::string_view unit);

// True for what a few events decide: a maximum, a percentile past the 99th, or .NET's collections.
bool IsErratic(absl::string_view metric);

// Metrics with equal keys measure the same, once their values are multiplied by `scale`:
// "p99-ns" and "p99-us", or throughput in ops/s and in ops/ms.
struct CommonMetric {
  std::string key;
  double scale = 1;
};
CommonMetric CommonMetricOf(absl::string_view metric, absl::string_view unit);

}  // namespace perflab::formats
