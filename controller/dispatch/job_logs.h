// Jobs' logs in the store.
#pragma once

#include <functional>
#include <string>

#include "controller/interpretation/interpret.h"
#include "controller/store/store.h"
#include "perflab/v1/controller.pb.h"

namespace perflab::controller {

// Adds what a report says, and what the controller made of it, to its job's log.
void AppendLog(const v1::Report& report, const Interpretation& found, Batch& batch);

// Sends a job's log from after `position`, and moves `position` on.
absl::Status ReadLog(const Store& store, uint64_t job, std::string& position,
                     const std::function<absl::Status(const v1::LogChunk&)>& send);

}  // namespace perflab::controller
