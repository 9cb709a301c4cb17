#pragma once

#include "controller/store/store.h"

namespace perflab::controller {

// The actor of changes that no caller asked for.
constexpr const char* kControllerActor = "controller";

// Writes the batch together with its entry in the audit log, and logs it.
absl::Status WriteAudited(Store& store, Batch batch, const std::string& actor,
                          const std::string& action, const std::string& detail);

}  // namespace perflab::controller
