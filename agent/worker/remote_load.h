// Makes the load for a server on another machine.
#pragma once

#include "agent/workspaces/builder.h"

namespace perflab::agent {

// The context needs no workspace and no log. An order that names no host is for a server at
// `controller_host`.
v1::LoadResult RunLoadOrder(const v1::LoadOrder& order, TaskContext context,
                            const std::string& controller_host, const FetchSource& fetch,
                            BuildCache& cache);

}  // namespace perflab::agent
