// The list of outlets. Those of the code hosts follow from hosts/code_host_list.h.
#pragma once

#include "analyzer/outlets/outlet.h"

// A line for each outlet: the function in its own file that makes it.
#define PERFLAB_OUTLETS(OUTLET) \
  OUTLET(NewWebhook)            \
  // End of the list.

namespace perflab::analyzer {

#define PERFLAB_DECLARE_OUTLET(factory) \
  std::unique_ptr<Outlet> factory(const OutletDependencies& dependencies);
PERFLAB_OUTLETS(PERFLAB_DECLARE_OUTLET)
#undef PERFLAB_DECLARE_OUTLET

// One of every outlet for a project, whether or not it has set them up.
std::vector<std::unique_ptr<Outlet>> NewOutlets(const OutletDependencies& dependencies);

}  // namespace perflab::analyzer
