#pragma once

#include "cli/client/lab_client.h"

namespace perflab::cli {

// Resolves the request's revisions in those of its repositories that are on this machine, and sends
// their commits to the controller. Without `with_history`, which only a lab on this machine can do,
// it is told where to read their ancestors.
absl::Status PushRevisions(const rpc::Client& controller, bool with_history,
                           v1::RunRequest& request);

}  // namespace perflab::cli
