// The outlet for a code host, such as GitHub.
#pragma once

#include <memory>

#include "analyzer/outlets/outlet.h"
#include "config/code_host.h"

namespace perflab::analyzer {

// Keeps issues, pull requests and replies up to date, for a project whose code host is of this
// kind. A message only names one of them, and what to write follows from how it stands when the
// message is sent.
std::unique_ptr<Outlet> NewCodeHostOutlet(config::CodeHost::Kind kind,
                                          const OutletDependencies& dependencies);

}  // namespace perflab::analyzer
