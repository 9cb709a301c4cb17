#pragma once

#include <span>

#include "formats/files/read.h"
#include "common/grpc_client/client.h"
#include "perflab/v1/controller.grpc.pb.h"

namespace perflab::rpc {

// Sends a stream of requests, for calls that upload.
template <typename Request, typename Response>
class Upload {
 public:
  using Method = std::unique_ptr<grpc::ClientWriter<Request>> (v1::Controller::Stub::*)(
      grpc::ClientContext*, Response*);

  Upload(const Client& peer, Method method)
      : peer_(peer),
        stub_(peer.channel()),
        context_(peer.NewContext(kBulkCallTimeout)),
        writer_((stub_.*method)(context_.get(), &response_)) {}

  // If the controller has ended the call, Finish says why.
  void Send(const Request& request) { open_ = open_ && writer_->Write(request); }

  absl::StatusOr<Response> Finish() {
    writer_->WritesDone();
    RETURN_IF_ERROR(peer_.TranslateStatus(writer_->Finish()));
    return response_;
  }

 private:
  const Client& peer_;
  v1::Controller::Stub stub_;
  std::unique_ptr<grpc::ClientContext> context_;
  Response response_;
  std::unique_ptr<grpc::ClientWriter<Request>> writer_;
  bool open_ = true;
};

// Stores the files, all or none.
absl::StatusOr<v1::ImportResponse> ImportFiles(const Client& controller,
                                               const v1::ImportTarget& target,
                                               std::span<const formats::Input> inputs);

}  // namespace perflab::rpc
