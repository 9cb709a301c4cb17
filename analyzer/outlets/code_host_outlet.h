#pragma once

#include <memory>

#include "analyzer/outlets/outlet.h"
#include "analyzer/controller_client/history_reader.h"
#include "config/code_host.h"

namespace perflab::analyzer {

// Keeps issues, pull requests and replies up to date, for a project whose code host is of this
// kind. A message only names one of them, and what to write follows from how it stands when the
// message is sent. `lab_key` marks the lab's own comments.
std::unique_ptr<Outlet> NewHostOutlet(config::CodeHost::Kind kind, const Library& library,
                                      std::string lab_key);

}  // namespace perflab::analyzer
