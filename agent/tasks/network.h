// The agent's own use of the network, towards a server on its machine.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/command/ready_url.h"

namespace perflab::agent {

// One that nothing listens on just now, at any address.
absl::StatusOr<int> FreePort();

// Empty if the URL answers with 2xx, or for tcp takes the connection. Otherwise what happened
// instead. No certificate is checked, as a server under test seldom has a real one.
std::string ProbeUrl(const command::ReadyUrl& url, absl::Duration timeout);

}  // namespace perflab::agent
