// Units of measurement as harnesses and people write them.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "common/formats/result.h"

namespace perflab::formats {

// A written unit, and how to bring its values to perflab's: times to "ns" and sizes to "B".
struct Unit {
  std::string name;  // "ns", "B", or any other unit as it was written.
  double scale = 1;
  Direction direction = Direction::kLowerIsBetter;  // Rates are higher-is-better.
};

Unit NormaliseUnit(absl::string_view written);

}  // namespace perflab::formats
