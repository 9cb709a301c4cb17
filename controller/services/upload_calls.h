// The calls of perflab.v1.Controller that take a stream. Nothing is stored unless it arrives whole.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include "controller/lab/lab_state.h"

namespace perflab::controller {

absl::StatusOr<v1::Mirror> DescribeMirror(LabState& lab, const std::string& project);

absl::StatusOr<v1::Mirror> ReceivePush(LabState& lab,
                                       grpc::ServerReader<v1::PushCommitsRequest>& stream);

absl::StatusOr<v1::ImportResponse> ReceiveImport(LabState& lab,
                                                 grpc::ServerReader<v1::ImportRequest>& stream,
                                                 const std::string& actor);

}  // namespace perflab::controller
