// The agent's credential, kept in identity.json in its folder.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "perflab/v1/store.pb.h"

namespace perflab::agent {

// Loads the identity, enrolling first if there is none. `join_file` is needed only then; if it is
// given later, it updates the controller's address. `name` may be empty for the host's name.
// Waits for a controller that is not up yet, until a stop is requested.
absl::StatusOr<v1::AgentIdentity> EnsureEnrolled(const std::filesystem::path& data,
                                                 const std::filesystem::path& join_file,
                                                 const std::string& name);

}  // namespace perflab::agent
