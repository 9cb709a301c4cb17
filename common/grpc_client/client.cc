#include "common/grpc_client/client.h"

#include <google/protobuf/stubs/common.h>
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "common/rpc/connection.h"
#include "common/system/environment.h"
#include "common/system/periodic.h"
#include "common/system/stop.h"

// Newer releases of both libraries log through Abseil.
#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include "absl/log/globals.h"
#endif

namespace perflab::rpc {
namespace {

// What to tell the user, given gRPC's `message` about a failure to connect.
std::string ExplainUnavailable(const std::string& server, const std::string& message) {
  if (absl::StrContains(message, "CERTIFICATE_VERIFY_FAILED") ||
      absl::StrContains(message, "Ssl handshake failed")) {
    return absl::StrCat(server, " is not the lab of this connection file: its certificate ",
                        "does not match; copy the file again from the lab's data folder");
  }
  // With a capital H or without.
  if (absl::StrContains(message, "andshake")) {
    return absl::StrCat(server, " takes connections but does not answer; its process may ",
                        "be paused, stopping or overloaded, or another program has that port");
  }
  // gRPC's message ends with the cause.
  const size_t colon = message.rfind(": ");
  const std::string cause = colon == std::string::npos ? message : message.substr(colon + 2);
  return absl::StrCat("cannot reach ", server, " (", cause,
                      "); check that it is running, or start a lab with `perflab up`");
}

}  // namespace

Client::Client(std::string role, std::string address, const std::string& authority,
               std::string token)
    : role_(std::move(role)), address_(std::move(address)), token_(std::move(token)) {
  grpc::ChannelArguments arguments;
  arguments.SetSslTargetNameOverride(kServerName);
  // A lab is on the local network, whatever https_proxy says of the internet.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 3000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  channel_ =
      grpc::CreateCustomChannel(absl::StrCat("dns:///", address_),
                                grpc::SslCredentials({.pem_root_certs = authority}), arguments);
}

Client Client::WithToken(std::string token) const {
  Client other = *this;
  other.token_ = std::move(token);
  return other;
}

std::unique_ptr<grpc::ClientContext> Client::NewContext(absl::Duration timeout) const {
  auto context = std::make_unique<grpc::ClientContext>();
  context->AddMetadata("authorization", absl::StrCat("Bearer ", token_));
  context->set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  return context;
}

void Client::WaitForConnection(absl::Duration timeout) const {
  channel_->WaitForConnected(absl::ToChronoTime(absl::Now() + timeout));
}

absl::Status Client::TranslateStatus(const grpc::Status& status) const {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  const std::string& message = status.error_message();
  const std::string server = absl::StrCat("the ", role_, " at ", address_);
  if (code == absl::StatusCode::kUnavailable) return {code, ExplainUnavailable(server, message)};
  if (code == absl::StatusCode::kDeadlineExceeded) {
    return {code, absl::StrCat(server, " did not answer in time; check its log and try again")};
  }
  // This is how gRPC reports a message that could not be parsed.
  if (code == absl::StatusCode::kInternal && message.empty())
    return BadInput(server, " could not read the request; some text in it is not UTF-8");
  return {code, message};
}

std::jthread CancelOnStop(grpc::ClientContext& context) {
  return system::RunPeriodically(std::chrono::milliseconds(200), [&context] {
    if (system::StopRequested()) context.TryCancel();
  });
}

void SilenceLibraryLogs() {
  if (!system::Environment("GRPC_VERBOSITY").empty()) return;
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
#else
  gpr_set_log_function([](gpr_log_func_args*) {});
  google::protobuf::SetLogHandler(nullptr);
#endif
}

}  // namespace perflab::rpc
