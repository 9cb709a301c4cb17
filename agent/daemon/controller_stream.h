// The agent's side of its one stream.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "absl/status/status.h"
#include "agent/inbox.h"
#include "agent/outbox.h"
#include "common/grpc_client/client.h"

namespace perflab::agent {

// Why a stream ended.
struct Disconnection {
  enum class Reason : uint8_t {
    kLost,
    kControllerFull,
    // Trying again would not help with these two.
    kTokenRejected,
    kRefused,
  };

  bool IsFinal() const { return reason == Reason::kTokenRejected || reason == Reason::kRefused; }

  Reason reason = Reason::kLost;
  bool was_welcomed = false;
  absl::Status status;  // To show to the user.
};

// Fills the inbox and empties the outbox, reconnecting as often as it takes. Returns a final
// disconnection, or nothing once a stop is requested.
std::optional<Disconnection> KeepConnected(const rpc::Client& controller, const v1::Hello& hello,
                                           Inbox& inbox, Outbox& outbox);

// A worker's DownloadSource.
absl::Status DownloadFromController(const rpc::Client& controller,
                                    const v1::FetchSourceRequest& request,
                                    const std::filesystem::path& to,
                                    const std::function<bool()>& give_up);

}  // namespace perflab::agent
