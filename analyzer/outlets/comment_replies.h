// What follows from a comment's request: one run, and one reply that follows it to its verdict.
#pragma once

#include <string>

#include "analyzer/controller_client/controller_client.h"
#include "analyzer/hosts/code_host.h"

namespace perflab::analyzer {

// Takes the stored request of this comment as far as it can go for now.
absl::Status AnswerRequest(const ControllerClient& controller, CodeHost& host,
                           const std::string& project, uint64_t comment);

}  // namespace perflab::analyzer
