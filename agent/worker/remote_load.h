// Makes the load for a server on another machine.
#pragma once

#include "agent/workspaces/builder.h"

namespace perflab::agent {

// The context needs no workspace and no log. `controller_host` is how this machine reaches that.
v1::LoadResult RunLoadOrder(const v1::LoadOrder& order, TaskContext context,
                        const std::string& controller_host, const FetchSource& fetch,
                        BuildCache& cache);

}  // namespace perflab::agent
