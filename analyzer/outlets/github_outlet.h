#pragma once

#include <memory>

#include "analyzer/outlets/outlet.h"
#include "analyzer/tracker/library.h"

namespace perflab::analyzer {

// Keeps issues and pull requests up to date. A message only names one of them, and what to write
// follows from how it stands when the message is sent. `lab_key` marks the lab's own comments.
std::unique_ptr<Outlet> NewGitHubOutlet(const Library& library, std::string lab_key);

}  // namespace perflab::analyzer
