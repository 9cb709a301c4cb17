// Numbers for people.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace perflab::output {

// Four significant digits, in a fitting multiple of "ns" or "B": "31.71 ms". A large rate has
// three: "10.6 GB/s". Other units stay.
std::string QuantityText(double value, absl::string_view unit);

// Two decimals, or more where that would show 0.
std::string RatioText(double ratio);

// "1 run", "2 runs".
std::string CountText(uint64_t count, absl::string_view noun);

}  // namespace perflab::output
