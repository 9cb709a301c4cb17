// The steps of suites that have a server, sizes or a build time.
#include "config/split_suites.h"
#include "formats/core/result.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/text/glob.h"
#include "controller/planning/suite_plan.h"

namespace perflab::controller {
namespace {

constexpr absl::Duration kUsualReadyTimeout = absl::Minutes(1);
constexpr absl::Duration kUsualWarmUp = absl::Seconds(5);

std::string WorkspaceBeside(const std::string& workspace, const char* purpose) {
  return rpc::Digest(workspace + purpose).substr(0, workspace.size());
}

}  // namespace

bool SuitePlan::IsService() const { return config::HasServer(suite_); }

bool SuitePlan::MeasuresBuild() const { return !config::HasRun(suite_); }

std::vector<std::string> SuitePlan::WantedOfBuild() const {
  const auto& metrics = run_.request().criteria().metrics();
  if (!text::PassesFilter(std::vector(metrics.begin(), metrics.end()),
                          suite_.build_time() ? formats::kBuildTime : formats::kSize))
    return {};
  std::vector<std::string> names(suite_.sizes().begin(), suite_.sizes().end());
  if (suite_.build_time()) names.push_back(config::DeclaredNameOf(suite_));
  std::erase_if(names, [&](const std::string& name) { return !Wants(name); });
  return names;
}

void SuitePlan::MeasureBuild(v1::Step& step, uint32_t seed) const {
  const uint32_t arm = step.tag().arm();
  if (!suite_.build_time()) {
    const std::vector<std::string> paths = WantedOfBuild();
    *step.mutable_task() = NewTask(arm, "sizes", {});
    step.mutable_task()->mutable_sizes()->Assign(paths.begin(), paths.end());
    step.set_tolerates_load(true);
    return;
  }
  // Other suites may be measuring in the build's own folder.
  step.set_workspace(WorkspaceBeside(step.workspace(), "timed"));
  v1::Build& build = *step.mutable_build() = BuildOf(arm, seed);
  build.set_timed(true);
  // A compiler's cache would answer for it. The suite's own values stand.
  build.mutable_tasks()->rbegin()->mutable_env()->insert(
      {{"CCACHE_DISABLE", "1"}, {"SCCACHE_RECACHE", "1"}, {"GOCACHE", "{output}"}});
}

void SuitePlan::AddService(v1::Step& step) const {
  v1::Service& service = *step.mutable_service();
  v1::Task& server = *service.mutable_server() =
      NewTask(step.tag().arm(), "server", *CommandFor(suite_.server()));
  if (HasListCommand())
    *(*server.mutable_values())["benchmark"].mutable_words() = step.tag().listed();
  *server.mutable_timeout() =
      results::ToProto(results::DurationOr(suite_.ready_timeout(), kUsualReadyTimeout));
  service.set_ready(suite_.ready());
  *service.mutable_warm_up() =
      suite_.has_warm_up() ? suite_.warm_up() : results::ToProto(kUsualWarmUp);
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
