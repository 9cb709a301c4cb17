// The client's end of a gRPC connection.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/sync_stream.h>

#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/status/status.h"

namespace perflab::rpc {

constexpr absl::Duration kQuickCallTimeout = absl::Seconds(30);
// For calls that move a repository or a whole matrix.
constexpr absl::Duration kBulkCallTimeout = absl::Hours(1);

// One server, and the token to show it. Cheap to copy, and safe to share between threads.
class Client {
 public:
  // Does not connect yet. `role` names the server in errors: "controller".
  Client(std::string role, std::string address, const std::string& authority, std::string token);

  // The same channel, on someone else's behalf.
  Client WithToken(std::string token) const;

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  std::unique_ptr<grpc::ClientContext> NewContext(absl::Duration timeout) const;

  // For loops that try again. Calls that fail at once never give gRPC the time to reconnect.
  void WaitForConnection(absl::Duration timeout = absl::Seconds(1)) const;

  // Rewords failures of the connection so that they say what to do.
  absl::Status TranslateStatus(const grpc::Status& status) const;

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request,
                                absl::Duration timeout = kQuickCallTimeout) const {
    Stub stub(channel_);
    Response response;
    RETURN_IF_ERROR(TranslateStatus((stub.*method)(NewContext(timeout).get(), request, &response)));
    return response;
  }

  // Hands each message of a stream to `receive`, which ends the call by returning an error.
  template <typename Stub, typename Request, typename Response, typename Receive>
  absl::Status Read(std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(
                        grpc::ClientContext*, const Request&),
                    const Request& request, grpc::ClientContext& context, Receive receive) const {
    Stub stub(channel_);
    const auto reader = (stub.*method)(&context, request);
    absl::Status received;
    Response response;
    while (received.ok() && reader->Read(&response)) received = receive(response);
    if (!received.ok()) context.TryCancel();
    const absl::Status finished = TranslateStatus(reader->Finish());
    return received.ok() ? finished : received;
  }

  // Hands each page of a list to `receive`, for as long as it returns true.
  template <typename Stub, typename Request, typename Response, typename Receive>
  absl::Status ForEachPage(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                        Response*),
                           Request request, Receive receive) const {
    do {
      ASSIGN_OR_RETURN(const Response page, Call(method, request));
      request.set_page_token(receive(page) ? page.next_page_token() : "");
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

 private:
  std::string role_;
  std::string address_;
  std::string token_;
  std::shared_ptr<grpc::Channel> channel_;
};

// Cancels the call soon after a stop is requested, for as long as the returned thread lives.
std::jthread CancelOnStop(grpc::ClientContext& context);

// Stops gRPC and Protocol Buffers from printing, unless GRPC_VERBOSITY asks. Their failures reach
// the user as statuses anyway.
void SilenceLibraryLogs();

}  // namespace perflab::rpc
