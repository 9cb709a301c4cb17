// Makes matrices from what a controller has stored.
#pragma once

#include "analyzer/controller_client/history_reader.h"
#include "common/grpc_client/client.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// With a history reader, stored results are judged by their project's history and its stated
// directions. An alert's matrix needs one.
absl::StatusOr<v1::Matrix> MatrixFromLab(const rpc::Client& controller,
                                         const v1::MatrixRequest& request,
                                         HistoryReader* history_reader = nullptr);

}  // namespace perflab::analyzer
