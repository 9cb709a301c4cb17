#include "common/rpc/address.h"

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/system/os.h"
#include "common/text/escape.h"

namespace perflab::rpc {
namespace {

bool IsEveryInterface(const std::string& host) { return host == "0.0.0.0" || host == "::"; }

}  // namespace

absl::StatusOr<Address> Address::Parse(absl::string_view text) {
  const size_t colon = text.rfind(':');
  Address address;
  if (colon == 0 || colon == absl::string_view::npos ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 ||
      address.port > 65535) {
    return BadInput(text::Quoted(text), " is not an address; write HOST:PORT, as in 0.0.0.0:7455");
  }
  address.host = std::string(absl::StripSuffix(absl::StripPrefix(text.substr(0, colon), "["), "]"));
  return address;
}

std::string Address::ToString() const {
  return absl::StrContains(host, ':') ? absl::StrCat("[", host, "]:", port)
                                      : absl::StrCat(host, ":", port);
}

Address Address::Local() const {
  if (!IsEveryInterface(host)) return *this;
  return {host == "::" ? "::1" : "127.0.0.1", port};
}

Address Address::Advertised(const std::string& chosen_host) const {
  if (!chosen_host.empty()) return {chosen_host, port};
  return {IsEveryInterface(host) ? system::HostName() : host, port};
}

}  // namespace perflab::rpc
