#include "common/grpc_server/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/auth_metadata_processor.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <mutex>
#include <shared_mutex>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "google/protobuf/descriptor.h"

namespace perflab::rpc {
namespace {

using Metadata = std::multimap<grpc::string_ref, grpc::string_ref>;

// Percent-encoding can triple a message, and metadata over 8 KiB is refused.
constexpr size_t kLongestStatusMessage = 2000;

constexpr std::chrono::seconds kShutdownGrace(20);

std::string Header(const Metadata& metadata, const char* name) {
  const auto found = metadata.find(name);
  return found == metadata.end() ? "" : std::string(found->second.data(), found->second.size());
}

std::string BearerToken(const Metadata& metadata) {
  return std::string(absl::StripPrefix(Header(metadata, "authorization"), "Bearer "));
}

// `path` is as in "/perflab.v1.Controller/GetRun".
bool RoleMayCall(absl::string_view path, v1::Role role) {
  if (absl::StartsWith(path, "/grpc.reflection.")) return true;
  const auto* method = google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
      absl::StrReplaceAll(absl::StripPrefix(path, "/"), {{"/", "."}}));
  return method != nullptr &&
         std::ranges::count(method->options().GetExtension(v1::access).roles(), role) > 0;
}

}  // namespace

// Runs before every handler, gRPC's own services included.
class Server::AccessCheck : public grpc::AuthMetadataProcessor {
 public:
  // gRPC runs checks on threads of its own, which Shutdown does not wait for. Setting null waits
  // for them, and refuses whoever comes later.
  void SetAuthenticate(Authenticate authenticate) {
    const std::unique_lock lock(mutex_);
    authenticate_ = std::move(authenticate);
  }

  grpc::Status Process(const InputMetadata& metadata, grpc::AuthContext* /*context*/,
                       OutputMetadata* /*consumed*/, OutputMetadata* /*response*/) override {
    return ToGrpc(Check(Header(metadata, ":path"), BearerToken(metadata)));
  }

 private:
  absl::Status Check(const std::string& path, const std::string& token) const {
    if (absl::StartsWith(path, "/grpc.health.v1.Health/")) return absl::OkStatus();
    if (token.empty() || !std::ranges::all_of(token, absl::ascii_isgraph)) {
      return absl::UnauthenticatedError("this call needs a token; use the lab's connection file");
    }
    const std::shared_lock lock(mutex_);
    if (!authenticate_) return absl::UnavailableError("the server is stopping");
    ASSIGN_OR_RETURN(const v1::Caller caller, authenticate_(token));
    if (RoleMayCall(path, caller.role())) return absl::OkStatus();
    return absl::PermissionDeniedError(absl::StrCat(
        "a token with the role ",
        absl::AsciiStrToLower(absl::StripPrefix(v1::Role_Name(caller.role()), "ROLE_")),
        " may not call ", text::Printable(path), "; ask an admin for another"));
  }

  mutable std::shared_mutex mutex_;
  Authenticate authenticate_;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs.push_back({options.key, options.certificate});
  const auto credentials = grpc::SslServerCredentials(tls);
  std::unique_ptr<Server> self(new Server());
  self->access_check_ = std::make_shared<AccessCheck>();
  self->access_check_->SetAuthenticate(options.authenticate);
  credentials->SetAuthMetadataProcessor(self->access_check_);

  grpc::ServerBuilder builder;
  // Otherwise two labs would silently share a port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
  Address& address = self->address_;
  address.host = options.listen.host;
  builder.AddListeningPort(options.listen.ToString(), credentials, &address.port);
  for (grpc::Service* service : options.services) builder.RegisterService(service);
  self->server_ = builder.BuildAndStart();
  if (self->server_ == nullptr || address.port == 0) {
    return BadInput("cannot listen on ", options.listen.ToString(), ": the port is taken, or the ",
                    "address is not this host's; give another with --listen (port 0 picks one)");
  }
  return self;
}

Server::~Server() {
  if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  access_check_->SetAuthenticate(nullptr);
}

std::string TokenOf(const grpc::ServerContext& context) {
  return BearerToken(context.client_metadata());
}

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          text::ValidUtf8(status.message().substr(0, kLongestStatusMessage))};
}

}  // namespace perflab::rpc
