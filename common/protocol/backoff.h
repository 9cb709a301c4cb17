#pragma once

#include <algorithm>
#include <cmath>

#include "absl/time/time.h"

namespace perflab::protocol {

// The pause after this many failures in a row: `first`, and then twice as long each time.
inline absl::Duration Backoff(uint32_t failures, absl::Duration first, absl::Duration longest) {
  constexpr uint32_t kMostDoublings = 30;
  return std::min(first * std::exp2(std::clamp(failures, 1U, kMostDoublings) - 1), longest);
}

}  // namespace perflab::protocol
