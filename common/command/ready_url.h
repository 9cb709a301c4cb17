// Where a server answers once it can take load.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "common/command/placeholders.h"

namespace perflab::command {

// What {host} is to a load on the server's own machine.
constexpr const char* kLoopbackHost = "127.0.0.1";

struct ReadyUrl {
  enum class Scheme : uint8_t { kHttp, kHttps, kTcp };

  // Fills in {host}, {port} and `values` first. The URL must be of the machine that asks.
  static absl::StatusOr<ReadyUrl> Parse(absl::string_view text, int port,
                                        PlaceholderValues values = {});

  std::string text;
  Scheme scheme = Scheme::kHttp;
  std::string host;  // Without brackets.
  int port = 0;
  std::string authority;  // Both, as written.
  std::string path;       // With its query.
};

}  // namespace perflab::command
