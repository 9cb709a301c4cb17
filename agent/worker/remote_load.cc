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
  TaskContext unlogged = context;
  unlogged.log = [](const std::string&) {};
  RETURN_IF_ERROR(MakeWorkspace(order.workspace(), order.build(), unlogged, fetch, cache).status());
  ASSIGN_OR_RETURN(context.workspace, cache.PathOf(order.workspace()));
  const v1::LoadRequest& request = order.request();
  const absl::Duration limit =
      request.has_limit() ? protocol::FromProto(request.limit()) : absl::InfiniteDuration();
  ASSIGN_OR_RETURN(TaskOutcome outcome, RunTaskFor(limit, order.task(), context));
  if (outcome.collected.size() <= kLargestLoadResult) return outcome;
  return BadInput("a load from another machine may write at most 2 MiB; have it write a summary");
}

}  // namespace

v1::LoadResult RunLoadOrder(const v1::LoadOrder& order, TaskContext context,
                            const std::string& controller_host, const FetchSource& fetch,
                            BuildCache& cache) {
  v1::LoadResult reply;
  *reply.mutable_lease() = order.request().lease();
  reply.set_number(order.request().number());
  context.values = {{"host", {order.host().empty() ? controller_host : order.host()}},
                    {"port", {absl::StrCat(order.request().port())}}};
  context.log = [&](const std::string& more) { *reply.mutable_log() += more; };
  absl::StatusOr<TaskOutcome> outcome =
      WithBadInputAsFailure(RunOrder(order, std::move(context), fetch, cache));
  if (outcome.ok()) {
    *reply.mutable_result() = std::move(outcome->result);
    reply.set_collected(std::move(outcome->collected));
  } else {
    reply.set_fault(text::ValidUtf8(outcome.status().message()));
  }
  return reply;
}

}  // namespace perflab::agent
