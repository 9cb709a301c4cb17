// Where a change shows, in words.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// The platforms that an alert concerns, by what they showed.
struct AlertPlatforms {
  using Platforms = std::vector<const v1::Platform*>;

  Platforms moved;  // Never none.
  Platforms unmoved;
  Platforms unmeasured;
};

// "arm64 only", "all 6 platforms", "4 of 6 platforms; not seen on Linux x64; not yet measured on
// macOS".
std::string ScopeOf(const AlertPlatforms& alert);

// "Windows" for "windows".
std::string SystemName(const std::string& os);

}  // namespace perflab::analyzer
