// The calls of perflab.v1.Controller that start, follow and stop runs.
#pragma once

#include <grpcpp/server_context.h>

#include <functional>

#include "controller/lab/lab_state.h"

namespace perflab::controller {

absl::StatusOr<v1::Run> Submit(LabState& lab, const grpc::ServerContext& context,
                               const v1::RunRequest& request);

// With its jobs, and their places in the queue.
absl::StatusOr<v1::Run> DescribeRun(LabState& lab, uint64_t id);

absl::StatusOr<v1::Run> Cancel(LabState& lab, const grpc::ServerContext& context, uint64_t run);

absl::Status Watch(LabState& lab, const grpc::ServerContext& context, uint64_t run,
                   const std::function<absl::Status(const v1::Run&)>& send);

absl::Status SendLogs(LabState& lab, const grpc::ServerContext& context,
                      const v1::ReadLogsRequest& request,
                      const std::function<absl::Status(const v1::LogChunk&)>& send);

absl::Status SendFiles(LabState& lab, uint64_t run,
                       const std::function<absl::Status(const v1::FilePiece&)>& send);

}  // namespace perflab::controller
