#pragma once

#include <cstdlib>
#include <iostream>

#include "absl/strings/string_view.h"

namespace perflab::fuzz {

// Crashes, so that libFuzzer keeps the input that broke the promise.
inline void Require(bool holds, absl::string_view promise) {
  if (holds) return;
  std::cerr << "broken promise: " << promise << "\n";
  std::abort();
}

}  // namespace perflab::fuzz
