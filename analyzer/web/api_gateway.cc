#include "analyzer/web/api_gateway.h"

#include <google/protobuf/util/json_util.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <re2/re2.h>
#include <atomic>
#include <nlohmann/json.hpp>
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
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
constexpr std::chrono::milliseconds kBetweenLooksAtClient(250);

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
      if (names.emplace_back(absl::StrCat(service, "/", method->name())) == name) return method;
    }
  }
  return NotFound("there is no method ", text::Quoted(name), "; ", text::Suggest(name, names));
}

std::unique_ptr<Message> NewMessage(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

const char* WhatIsWanted(absl::string_view type) {
  if (absl::StartsWith(type, "TYPE_UINT")) return "a whole number from 0 up, or is too large";
  if (type == "TYPE_DOUBLE") return "a number";
  if (type == "TYPE_BOOL") return "true or false";
  return type == "TYPE_STRING" ? "text" : "a value that this field takes";
}

absl::Status ReadJson(const std::string& json, Message& message) {
  const auto parsed = google::protobuf::util::JsonStringToMessage(json, &message);
  if (parsed.ok()) return absl::OkStatus();
  const std::string said = text::Printable(std::string(parsed.message()));
  // As in: (ids[0]): invalid value "x" for type TYPE_UINT64
  static const RE2 wrong_value(R"(\(([^)]*)\): invalid value (.*) for type (\S+))");
  std::string field;
  std::string value;
  std::string type;
  if (!RE2::PartialMatch(said, wrong_value, &field, &value, &type))
    return BadInput("not a ", message.GetDescriptor()->name(), ": ", said);
  return BadInput(field, ": ", value, " is not ", WhatIsWanted(type));
}

// One request and any number of responses, of any method.
class AnyCall {
 public:
  AnyCall(rpc::Client peer, const MethodDescriptor& method, const Message& request,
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
    if (!Completed()) return;
    call_->WriteLast(request, {}, this);
    Completed();
  }

  ~AnyCall() {
    context_->TryCancel();
    if (!status_) Finish();
    queue_.Shutdown();
    Completed();
  }

  // A line of JSON, or empty once the call has ended.
  std::string Next() {
    if (status_) return "";
    call_->Read(response_.get(), this);
    if (Completed()) return rpc::ToApiJson(*response_) + "\n";
    Finish();
    return "";
  }

  // Once it has ended.
  const absl::Status& status() const { return *status_; }

 private:
  bool Completed() {
    void* tag = nullptr;
    bool ok = false;
    while (true) {
      const auto next =
          queue_.AsyncNext(&tag, &ok, std::chrono::system_clock::now() + kBetweenLooksAtClient);
      if (next != grpc::CompletionQueue::TIMEOUT)
        return next == grpc::CompletionQueue::GOT_EVENT && ok;
      // On a quiet stream nothing is written, so no write would fail.
      if (is_abandoned_()) context_->TryCancel();
    }
  }

  void Finish() {
    grpc::Status status;
    call_->Finish(&status, this);
    Completed();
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

absl::StatusOr<http::Response> Streamed(const std::shared_ptr<AnyCall>& call) {
  static std::atomic<int> streams = 0;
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
    if (!line.empty() || std::exchange(*ended, true) || call->status().ok()) return line;
    return ErrorJson(call->status());
  };
  return response;
}

}  // namespace

absl::Status ReadQuery(const std::multimap<std::string, std::string>& query, Message& message) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [name, value] : query) {
    nlohmann::json* place = &json;
    const google::protobuf::Descriptor* type = message.GetDescriptor();
    for (const absl::string_view part : absl::StrSplit(name, '.')) {
      const auto* field = type == nullptr ? nullptr : type->FindFieldByName(std::string(part));
      if (field == nullptr || place->is_string())
        return BadInput("a ", message.GetDescriptor()->name(), " has no field ",
                        text::Quoted(name));
      place = &(*place)[field->name()];
      if (field->is_repeated()) place = &place->emplace_back();
      type = field->message_type();
    }
    *place = text::ValidUtf8(value);
  }
  return ReadJson(json.dump(), message);
}

absl::StatusOr<http::Response> CallApi(const LabServices& services, const http::Request& request,
                                       bool read_only, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const MethodDescriptor* method, MethodAt(request.path));
  if (std::ranges::count(method->options().GetExtension(v1::access).roles(), v1::ROLE_VIEWER) ==
      0) {
    if (read_only) return absl::UnauthenticatedError("sign in to change anything");
    if (!request.is_write) return BadInput(method->name(), " changes something, so it needs POST");
  }
  const std::unique_ptr<Message> asked = NewMessage(method->input_type());
  std::vector<http::BodyPart> body;
  if (request.is_write) {
    ASSIGN_OR_RETURN(body, request.read_body(kLargestApiBody));
  }
  const bool has_body = !body.empty() && !body.front().bytes.empty();
  if (has_body && !request.query.empty()) return BadInput("give a query or a body, not both");
  RETURN_IF_ERROR(has_body ? ReadJson(body.front().bytes, *asked)
                           : ReadQuery(request.query, *asked));

  const auto call = std::make_shared<AnyCall>(
      method->service()->name() == "Analyzer" ? services.analyzer : services.controller, *method,
      *asked, stop, request.is_abandoned);
  if (method->server_streaming()) return Streamed(call);
  http::Response response{200, call->Next(), kJsonType};
  call->Next();
  RETURN_IF_ERROR(call->status());
  return response;
}

}  // namespace perflab::analyzer
