#pragma once

#include <functional>
#include <optional>
#include "perflab/v1/controller.pb.h"
#include "perflab/v1/store.pb.h"

namespace perflab::model {

// Says which rounds a job should add, if any, given all its launches. The controller knows no
// statistics, so whoever starts it supplies this.
using ExtraRoundsRule = std::function<std::optional<v1::Stretch>(const v1::Run&, const v1::Job&,
                                                                 v1::ReadLaunchesResponse)>;

}  // namespace perflab::model
