// The agent's own use of the network, towards a server on its machine.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/command/ready_url.h"

namespace perflab::agent {

// A port that nothing listens on just now, at any address.
absl::StatusOr<int> FreePort();

struct ProbeResult {
  bool answered = false;  // With 2xx, or for tcp by taking the connection.
  std::string problem;    // Otherwise, what happened instead.
};

// No certificate is checked, as a server under test seldom has a real one.
ProbeResult ProbeUrl(const command::ReadyUrl& url, absl::Duration timeout);

}  // namespace perflab::agent
