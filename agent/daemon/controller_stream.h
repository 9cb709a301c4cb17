// The agent's side of its one stream.
#pragma once

#include <filesystem>

#include "agent/inbox.h"
#include "agent/outbox.h"
#include "common/grpc_client/client.h"

namespace perflab::agent {

// Fills the inbox and empties the outbox, reconnecting as often as it takes. Returns when a stop is
// requested, or with an error if the controller refuses this agent for good.
absl::Status KeepConnected(const rpc::Client& controller, const v1::Hello& hello, Inbox& inbox,
                           Outbox& outbox);

absl::Status DownloadFromController(const rpc::Client& controller, const v1::FetchSourceRequest& request,
                      const std::filesystem::path& to);

}  // namespace perflab::agent
