#include "agent/worker/remote_load.h"

#include "common/protocol/time.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

// It travels in one message, with the log.
constexpr uint64_t kLargestLoadResult = 2 * system::kMiB;

absl::StatusOr<TaskOutcome> RunOrder(const v1::LoadOrder& order, TaskContext context,
                                     const FetchSource& fetch, BuildCache& cache) {
  TaskContext quiet = context;
  quiet.log = [](const std::string&) {};
  RETURN_IF_ERROR(MakeWorkspace(order.workspace(), order.build(), quiet, fetch, cache).status());
  ASSIGN_OR_RETURN(context.workspace, cache.PathOf(order.workspace()));
  const v1::LoadRequest& request = order.request();
  ASSIGN_OR_RETURN(TaskOutcome outcome,
                   RunTaskFor(request.has_limit() ? results::FromProto(request.limit())
                                                  : absl::InfiniteDuration(),
                              order.task(), context));
  if (outcome.collected.size() <= kLargestLoadResult) return outcome;
  return BadInput("a load from another machine may write at most 2 MiB; have it write a summary");
}

}  // namespace

v1::LoadResult RunLoadOrder(const v1::LoadOrder& order, TaskContext context,
                        const std::string& controller_host, const FetchSource& fetch,
                        BuildCache& cache) {
  v1::LoadResult made;
  *made.mutable_lease() = order.request().lease();
  made.set_number(order.request().number());
  context.values = {{"host", {order.host().empty() ? controller_host : order.host()}},
                    {"port", {absl::StrCat(order.request().port())}}};
  context.log = [&](const std::string& more) { *made.mutable_log() += more; };
  absl::StatusOr<TaskOutcome> outcome = RunOrder(order, std::move(context), fetch, cache);
  if (outcome.ok()) {
    *made.mutable_result() = std::move(outcome->result);
    made.set_collected(std::move(outcome->collected));
  } else if (absl::IsInvalidArgument(outcome.status())) {
    made.mutable_result()->set_failure(text::ValidUtf8(outcome.status().message()));
  } else {
    made.set_fault(text::ValidUtf8(outcome.status().message()));
  }
  return made;
}

}  // namespace perflab::agent
