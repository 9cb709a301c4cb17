#include "analyzer/outlets/outlet_list.h"

#include "analyzer/hosts/code_host_list.h"
#include "analyzer/outlets/code_host_outlet.h"

namespace perflab::analyzer {

std::vector<std::unique_ptr<Outlet>> NewOutlets(const OutletDependencies& dependencies) {
  const std::vector<config::CodeHost::Kind> hosts = CodeHostKinds();
  std::vector<std::unique_ptr<Outlet>> outlets;
  outlets.reserve(hosts.size());
  for (const config::CodeHost::Kind kind : hosts)
    outlets.push_back(NewCodeHostOutlet(kind, dependencies));
#define PERFLAB_ADD_OUTLET(factory) outlets.push_back(factory(dependencies));
  PERFLAB_OUTLETS(PERFLAB_ADD_OUTLET)
#undef PERFLAB_ADD_OUTLET
  return outlets;
}

}  // namespace perflab::analyzer
