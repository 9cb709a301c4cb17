// Decides which benchmarks of a job get more rounds. No I/O.

#pragma once

#include <optional>
#include "common/results/referee.h"

namespace perflab::analyzer {

// A results::Referee.
std::optional<v1::Stretch> NextStretch(const v1::Run& run, const v1::Job& job,
                                       v1::ReadLaunchesResponse stored);

}  // namespace perflab::analyzer
