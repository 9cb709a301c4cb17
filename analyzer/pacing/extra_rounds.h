// Decides which benchmarks get more rounds, in a job that has no pacer. No I/O.
#pragma once

#include <optional>

#include "model/extra_rounds_rule.h"

namespace perflab::analyzer {

// A model::ExtraRoundsRule.
std::optional<v1::Stretch> NextExtraRounds(const v1::Run& run, const v1::Job& job,
                                           v1::ReadLaunchesResponse stored);

}  // namespace perflab::analyzer
