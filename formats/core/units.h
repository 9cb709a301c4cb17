// Units of measurement as harnesses and people write them.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "formats/core/result.h"

namespace perflab::formats {

// A written unit, and how to bring its values to perflab's: times to "ns" and sizes to "B".
struct Unit {
  std::string name;  // "ns", "B", or any other unit as it was written.
  double scale = 1;
  Direction direction = Direction::kLowerIsBetter;  // Rates are higher-is-better.
};

// Letter case is ignored. kB, MB and GB are powers of 1,000; KiB, MiB and GiB of 1,024.
Unit NormaliseUnit(absl::string_view written);

// The metric of a value that has only a unit: "time", "throughput" or "value".
absl::string_view MetricForUnit(const Unit& unit);

// For a number whose meaning only its author knows: any unit but a time, size or rate has no
// direction.
Unit CounterUnit(absl::string_view written);

// One unit for all that measure the same, for comparing: "op/s" for ops/ms and Hz, "B/s" for MiB/s.
Unit CommonUnit(absl::string_view written);

}  // namespace perflab::formats
