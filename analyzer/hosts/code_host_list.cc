#include "analyzer/hosts/code_host_list.h"

namespace perflab::analyzer {

std::vector<config::CodeHost::Kind> CodeHostKinds() {
#define PERFLAB_KIND_OF_HOST(kind, factory) config::CodeHost::Kind::kind,
  return {PERFLAB_CODE_HOSTS(PERFLAB_KIND_OF_HOST)};
#undef PERFLAB_KIND_OF_HOST
}

std::unique_ptr<CodeHost> NewCodeHost(const config::CodeHost& settings, std::string token,
                                      RestSession& session) {
  // Without a default, so that the compiler names a kind that the list lacks.
  switch (settings.kind) {
#define PERFLAB_CASE_OF_HOST(kind, factory) \
  case config::CodeHost::Kind::kind:        \
    return factory(settings, std::move(token), session);
    PERFLAB_CODE_HOSTS(PERFLAB_CASE_OF_HOST)
#undef PERFLAB_CASE_OF_HOST
  }
  return nullptr;
}

}  // namespace perflab::analyzer
