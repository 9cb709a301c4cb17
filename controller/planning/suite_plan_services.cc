// A suite's service: the server that a launch runs, and the order for its load.
#include "common/protocol/time.h"
#include "config/split_suites.h"
#include "controller/planning/suite_plan.h"

namespace perflab::controller {
namespace {

constexpr absl::Duration kDefaultReadyTimeout = absl::Minutes(1);
constexpr absl::Duration kDefaultWarmUp = absl::Seconds(5);

}  // namespace

bool SuitePlan::IsService() const { return config::HasServer(suite_); }

void SuitePlan::AddService(v1::Step& step) const {
  v1::Service& service = *step.mutable_service();
  v1::Task& server = *service.mutable_server() =
      NewTask(step.tag().arm(), "server", *CommandFor(suite_.server()));
  if (HasListCommand())
    *(*server.mutable_values())["benchmark"].mutable_words() = step.tag().listed();
  *server.mutable_timeout() =
      protocol::ToProto(protocol::DurationOr(suite_.ready_timeout(), kDefaultReadyTimeout));
  service.set_ready(suite_.ready());
  *service.mutable_warm_up() =
      suite_.has_warm_up() ? suite_.warm_up() : protocol::ToProto(kDefaultWarmUp);
  service.set_remote_load(!suite_.load_on().empty());
}

v1::LoadOrder SuitePlan::LoadOrderOf(const v1::LoadRequest& request) const {
  const v1::StepTag& tag = request.tag();
  const std::vector<std::string> listed(tag.listed().begin(), tag.listed().end());
  v1::LoadOrder order;
  *order.mutable_request() = request;
  order.set_workspace(WorkspaceBeside(WorkspaceOf(tag.arm(), 0), "load"));
  *order.mutable_build()->mutable_sources() = BuildOf(tag.arm(), 0).sources();
  for (v1::Source& source : *order.mutable_build()->mutable_sources()) source.clear_git();
  *order.mutable_task() = LaunchTask(tag.arm(), listed, {});
  return order;
}

}  // namespace perflab::controller
