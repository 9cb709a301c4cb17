// The shape of an adaptive run. docs/design/statistics.md gives its reasons.

#pragma once

#include <array>
#include <cstdint>

namespace perflab::model {

// After how many rounds a paced job checks a benchmark's verdicts.
constexpr auto kPacedRoundSchedule = std::to_array<uint32_t>(
    {8, 12, 16, 20, 26, 32, 40, 50, 64, 80, 100, 128, 160, 200, 256, 320, 400, 512, 640});

// The same for a job that is not paced, and for checking a fixed number of rounds.
constexpr std::array<uint32_t, 8> kRoundSchedule = {8, 12, 16, 20, 30, 40, 60, 80};

// The builds of each arm in a run with layouts: as many as the first check needs.
constexpr uint32_t kLayoutCount = kRoundSchedule.front();

}  // namespace perflab::model
