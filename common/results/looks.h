// The shape of an adaptive run. docs/statistics.md gives its reasons.

#pragma once

#include <array>
#include <cstdint>

namespace perflab::results {

// After how many rounds its verdicts are looked at.
constexpr std::array<uint32_t, 8> kLooks = {8, 12, 16, 20, 30, 40, 60, 80};

// The builds of each arm in a run with layouts: as many as the first look needs.
constexpr uint32_t kLayouts = kLooks.front();

}  // namespace perflab::results
