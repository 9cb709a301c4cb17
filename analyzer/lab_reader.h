// Makes matrices from what a controller has stored.
#pragma once

#include "common/rpc/peer.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

absl::StatusOr<v1::Matrix> MatrixFromLab(const rpc::Peer& controller,
                                         const v1::MatrixRequest& request);

}  // namespace perflab::analyzer
