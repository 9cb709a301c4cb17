// The agent's credential, kept in identity.json in its folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "perflab/v1/store.pb.h"

namespace perflab::agent {

std::filesystem::path IdentityFile(const std::filesystem::path& data);

// Loads the identity, enrolling first if there is none. `invitation` is needed only then; if it is
// given later, it updates the controller's address. `name` may be empty for the host's name.
// Waits for a controller that is not up yet, until a stop is requested.
absl::StatusOr<v1::AgentIdentity> EnsureEnrolled(const std::filesystem::path& data,
                                                 const std::optional<v1::Connection>& invitation,
                                                 const std::string& name);

// Keeps the labels and the job user if any are given, so that a later start without them neither
// drops the machine from its pools nor runs jobs as root.
absl::Status SaveSettings(const std::filesystem::path& data, const std::vector<std::string>& labels,
                          const std::string& job_user, v1::AgentIdentity& identity);

}  // namespace perflab::agent
