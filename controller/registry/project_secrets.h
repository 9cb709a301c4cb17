// Projects' secrets, and the places that they may go.
#pragma once

#include <map>
#include "controller/store/store.h"
#include "perflab/v1/admin.pb.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::controller {

absl::Status SetSecret(Store& store, const v1::Secret& secret, const std::string& actor);

// Includes their values.
absl::StatusOr<std::vector<v1::Secret>> SecretsOf(const Store& store, const std::string& project);

// NotFound unless every secret that the suites name is set.
absl::Status RequireSecrets(const Store& store, const v1::ProjectConfig& config);

// Fills in the values of the secrets that the stage's tasks name.
absl::Status RevealSecrets(const Store& store, const std::string& project, v1::Stage& stage);

// An environment in which git logs in at the URLs that these secrets are for, and nowhere else.
std::map<std::string, std::string> GitLogins(const std::vector<v1::Secret>& secrets);

// The secret with the longest URL that covers `url`, or null.
const v1::Secret* LoginFor(const std::vector<v1::Secret>& secrets, const std::string& url);

// The value of an Authorization header.
std::string BasicLogin(const v1::Secret& secret);

}  // namespace perflab::controller
