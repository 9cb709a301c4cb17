#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace perflab::rpc {

// HOST:PORT, with an IPv6 host in brackets.
struct Address {
  static absl::StatusOr<Address> Parse(absl::string_view text);

  std::string ToString() const;

  // For a server that listens here: how this host reaches it, and how others do. Others use
  // `chosen_host` unless that is empty.
  Address Local() const;
  Address Advertised(const std::string& chosen_host) const;

  std::string host;
  int port = 0;
};

}  // namespace perflab::rpc
