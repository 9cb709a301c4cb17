// The list of code hosts. Each gets an outlet, and with it issues, pull requests and replies.
#pragma once

#include "analyzer/hosts/code_host.h"
#include "config/code_host.h"

// A line for each host: its config::CodeHost::Kind, and the function in its own file that makes it.
#define PERFLAB_CODE_HOSTS(HOST) \
  HOST(kGitHub, NewGitHub)       \
  HOST(kGitLab, NewGitLab)       \
  // End of the list.

namespace perflab::analyzer {

#define PERFLAB_DECLARE_HOST(kind, factory)                                              \
  std::unique_ptr<CodeHost> factory(const config::CodeHost& settings, std::string token, \
                                    RestSession& session);
PERFLAB_CODE_HOSTS(PERFLAB_DECLARE_HOST)
#undef PERFLAB_DECLARE_HOST

// In the order of the list.
std::vector<config::CodeHost::Kind> CodeHostKinds();

// The host of the kind that the settings name. It refers to `session`.
std::unique_ptr<CodeHost> NewCodeHost(const config::CodeHost& settings, std::string token,
                                      RestSession& session);

}  // namespace perflab::analyzer
