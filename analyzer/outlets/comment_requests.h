// Comments that ask for runs: finding them, and deciding what may be run.
#pragma once

#include <map>
#include <string>

#include "analyzer/controller_client/controller_client.h"
#include "analyzer/hosts/code_host.h"

namespace perflab::analyzer {

// The watch whose orders a request on a pull request for this branch follows: the branch's own,
// else the main branch's, else any. Null if no watch takes requests.
const v1::Watch* WatchForRequests(const v1::Tracked& tracked, const std::string& base_branch = "");

// That of one project. What it remembers only saves requests. For one thread.
class CommentRequestReader {
 public:
  explicit CommentRequestReader(const ControllerClient& controller) : controller_(controller) {}

  // Stores a request for each new command from somebody who may push, with the head that it is
  // for or else why it is refused. No later edit or push changes either.
  absl::Status Poll(CodeHost& host, const std::string& project);

 private:
  absl::Status AddRequestIfCommand(CodeHost& host, const CodeHost::PullRequestComment& found,
                                   std::map<std::string, bool>& may_push,
                                   v1::CommentRequests& stored);

  const ControllerClient& controller_;
  std::map<uint64_t, absl::Time> ignored_;  // Other people's commands, and when they were written.
};

}  // namespace perflab::analyzer
