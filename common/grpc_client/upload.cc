#include "common/grpc_client/upload.h"

#include "common/text/escape.h"

namespace perflab::rpc {

absl::StatusOr<v1::ImportResponse> ImportFiles(const Client& controller,
                                               const v1::ImportTarget& target,
                                               std::span<const formats::Input> inputs) {
  Upload upload(controller, &v1::Controller::Stub::Import);
  v1::ImportRequest opening;
  *opening.mutable_target() = target;
  upload.Send(opening);
  for (const formats::Input& input : inputs) {
    if (input.role == formats::Input::Role::kNotLoaded) continue;
    v1::ImportRequest message;
    message.set_path(text::ValidUtf8(input.file.path));
    message.set_found_in_folder(!input.named_by_user);
    message.set_companion(input.role == formats::Input::Role::kCompanion);
    for (size_t at = 0; at == 0 || at < input.file.bytes.size(); at += kChunkBytes) {
      message.set_data(input.file.bytes.substr(at, kChunkBytes));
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
