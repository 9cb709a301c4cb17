#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "common/grpc_client/client.h"
#include "common/rpc/chunk_size.h"
#include "common/text/escape.h"
#include "perflab/v1/controller.grpc.pb.h"

namespace perflab::rpc {

// Sends a stream of requests, for calls that upload.
template <typename Request, typename Response>
class Upload {
 public:
  using Method = std::unique_ptr<grpc::ClientWriter<Request>> (v1::Controller::Stub::*)(
      grpc::ClientContext*, Response*);

  Upload(const Client& controller, Method method)
      : controller_(controller),
        stub_(controller.channel()),
        context_(controller.NewContext(kBulkCallTimeout)),
        writer_((stub_.*method)(context_.get(), &response_)) {}

  // If the controller has ended the call, Finish says why.
  void Send(const Request& request) { open_ = open_ && writer_->Write(request); }

  absl::StatusOr<Response> Finish() {
    writer_->WritesDone();
    RETURN_IF_ERROR(controller_.TranslateStatus(writer_->Finish()));
    return response_;
  }

 private:
  const Client& controller_;
  v1::Controller::Stub stub_;
  std::unique_ptr<grpc::ClientContext> context_;
  Response response_;
  std::unique_ptr<grpc::ClientWriter<Request>> writer_;
  bool open_ = true;
};

struct FileToImport {
  std::string path;
  std::string_view bytes;
  bool found_in_folder = false;  // As opposed to named by the user.
  bool companion = false;        // Sent only because it may explain a file beside it.
};

// Stores the files, all or none. Inline, so that the agent, which links this folder, does not link
// the controller's service.
inline absl::StatusOr<v1::ImportResponse> ImportFiles(const Client& controller,
                                                      const v1::ImportTarget& target,
                                                      std::span<const FileToImport> files) {
  Upload upload(controller, &v1::Controller::Stub::Import);
  v1::ImportRequest opening;
  *opening.mutable_target() = target;
  upload.Send(opening);
  for (const FileToImport& file : files) {
    v1::ImportRequest message;
    message.set_path(text::ValidUtf8(file.path));
    message.set_found_in_folder(file.found_in_folder);
    message.set_companion(file.companion);
    for (size_t at = 0; at == 0 || at < file.bytes.size(); at += kChunkBytes) {
      message.set_data(std::string(file.bytes.substr(at, kChunkBytes)));
      upload.Send(message);
      message.Clear();
    }
  }
  v1::ImportRequest closing;
  closing.set_last(true);
  upload.Send(closing);
  return upload.Finish();
}

}  // namespace perflab::rpc
