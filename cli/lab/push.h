#pragma once

#include "cli/lab/client.h"

namespace perflab::cli {

// Resolves the request's revisions in those of its repositories that are on this machine, and sends
// their commits to the controller. Only a lab that keeps a history needs their ancestors.
absl::Status PushRevisions(const rpc::Peer& controller, bool with_history, v1::RunRequest& request);

}  // namespace perflab::cli
