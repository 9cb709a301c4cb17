#include "analyzer/web/api_gateway.h"

#include <google/protobuf/message.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <atomic>
#include <optional>
#include "analyzer/web/request_message.h"
#include "analyzer/web/responses.h"
#include "common/protocol/json.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"
#include "perflab/v1/access.pb.h"

namespace perflab::analyzer {
namespace {

using google::protobuf::Message;
using google::protobuf::MethodDescriptor;

constexpr size_t kLargestApiBody = size_t{1} << 20U;
// Each holds one of the server's threads.
constexpr int kMostStreams = 32;
constexpr std::chrono::milliseconds kClientPollInterval(250);

// Tokens and secrets are not for a port that may be without TLS.
bool IsServed(const MethodDescriptor& method) {
  if (method.service()->name() == "Admin") return method.name() == "UpdateMachine";
  return !method.client_streaming() && method.name() != "GetOutlets";
}

absl::StatusOr<const MethodDescriptor*> MethodAt(absl::string_view path) {
  const std::string name(path.substr(kApiPrefix.size()));
  std::vector<std::string> names;
  for (const char* service : {"Admin", "Analyzer", "Controller", "Tracking"}) {
    const auto* found = google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(
        absl::StrCat("perflab.v1.", service));
    for (int at = 0; at < found->method_count(); ++at) {
      const MethodDescriptor* method = found->method(at);
      if (!IsServed(*method)) continue;
      names.push_back(absl::StrCat(service, "/", method->name()));
      if (names.back() == name) return method;
    }
  }
  return NotFound("there is no method ", text::Quoted(name), "; ", text::Suggest(name, names));
}

std::unique_ptr<Message> NewMessage(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

// One request and any number of responses, of any method.
class GenericCall {
 public:
  GenericCall(rpc::Client peer, const MethodDescriptor& method, const Message& request,
              const std::stop_token& stop, std::function<bool()> is_abandoned)
      : peer_(std::move(peer)),
        is_abandoned_(std::move(is_abandoned)),
        context_(peer_.NewContext(rpc::kBulkCallTimeout)),
        response_(NewMessage(method.output_type())),
        on_stop_(stop, [this] { context_->TryCancel(); }) {
    call_ = grpc::TemplatedGenericStub<Message, Message>(peer_.channel())
                .PrepareCall(context_.get(),
                             absl::StrCat("/", method.service()->full_name(), "/", method.name()),
                             &queue_);
    call_->StartCall(this);
    if (!AwaitOperation()) return;
    call_->WriteLast(request, {}, this);
    AwaitOperation();
  }

  ~GenericCall() {
    context_->TryCancel();
    if (!status_) Finish();
    queue_.Shutdown();
    AwaitOperation();
  }

  // A line of JSON, or empty once the call has ended.
  std::string Next() {
    if (status_) return "";
    call_->Read(response_.get(), this);
    if (AwaitOperation()) return rpc::ToApiJson(*response_) + "\n";
    Finish();
    return "";
  }

  // Once it has ended.
  const absl::Status& status() const { return *status_; }

 private:
  bool AwaitOperation() {
    void* tag = nullptr;
    bool ok = false;
    while (true) {
      const auto next =
          queue_.AsyncNext(&tag, &ok, std::chrono::system_clock::now() + kClientPollInterval);
      if (next != grpc::CompletionQueue::TIMEOUT)
        return next == grpc::CompletionQueue::GOT_EVENT && ok;
      // On a quiet stream nothing is written, so no write would fail.
      if (is_abandoned_()) context_->TryCancel();
    }
  }

  void Finish() {
    grpc::Status status;
    call_->Finish(&status, this);
    AwaitOperation();
    status_ = peer_.TranslateStatus(status);
  }

  rpc::Client peer_;
  std::function<bool()> is_abandoned_;
  grpc::CompletionQueue queue_;
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<Message> response_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<Message, Message>> call_;
  std::optional<absl::Status> status_;
  std::stop_callback<std::function<void()>> on_stop_;
};

absl::StatusOr<http::Response> StreamResponse(const std::shared_ptr<GenericCall>& call) {
  static std::atomic<int> streams = 0;
  // Counts this stream out again when the last copy of the response is gone.
  const std::shared_ptr<std::atomic<int>> counted(&streams, [](auto* count) { --*count; });
  if (++streams > kMostStreams)
    return absl::UnavailableError(absl::StrCat(kMostStreams, " streams are open; try again later"));
  http::Response response{200, call->Next(), "application/jsonl; charset=utf-8"};
  if (response.text.empty()) {
    RETURN_IF_ERROR(call->status());
    return response;
  }
  // Otherwise nginx holds lines back until it has a buffer's worth.
  response.headers["X-Accel-Buffering"] = "no";
  response.more = [call, counted, ended = std::make_shared<bool>()] {
    std::string line = call->Next();
    if (!line.empty() || *ended) return line;
    *ended = true;
    if (call->status().ok()) return line;
    return ErrorJson(call->status());
  };
  return response;
}

}  // namespace

absl::StatusOr<http::Response> CallApi(const LabServices& services, const http::Request& request,
                                       bool read_only, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const MethodDescriptor* method, MethodAt(request.path));
  const auto& roles = method->options().GetExtension(v1::access).roles();
  const bool changes_something = std::ranges::count(roles, v1::ROLE_VIEWER) == 0;
  if (changes_something) {
    if (read_only) return absl::UnauthenticatedError("sign in to change anything");
    if (!request.is_write) return BadInput(method->name(), " changes something, so it needs POST");
  }
  const std::unique_ptr<Message> rpc_request = NewMessage(method->input_type());
  std::vector<http::BodyPart> body;
  if (request.is_write) {
    ASSIGN_OR_RETURN(body, request.read_body(kLargestApiBody));
  }
  const bool has_body = !body.empty() && !body.front().bytes.empty();
  if (has_body && !request.query.empty()) return BadInput("give a query or a body, not both");
  RETURN_IF_ERROR(has_body ? ReadJson(body.front().bytes, *rpc_request)
                           : ReadQuery(request.query, *rpc_request));

  const auto call = std::make_shared<GenericCall>(
      method->service()->name() == "Analyzer" ? services.analyzer : services.controller, *method,
      *rpc_request, stop, request.is_abandoned);
  if (method->server_streaming()) return StreamResponse(call);
  http::Response response{200, call->Next(), kJsonType};
  call->Next();
  RETURN_IF_ERROR(call->status());
  return response;
}

}  // namespace perflab::analyzer
