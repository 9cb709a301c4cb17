#include "controller/services/run_calls.h"

#include <algorithm>

#include <google/protobuf/text_format.h>
#include "absl/time/clock.h"
#include "common/grpc_server/server.h"
#include "common/rpc/chunk_size.h"
#include "common/system/log.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"
#include "controller/dispatch/job_logs.h"
#include "controller/lab/submit_run.h"
#include "controller/store/records.h"
#include "google/protobuf/util/message_differencer.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

// Following a run must not disturb the launches of an agent on the same host.
constexpr absl::Duration kFollowInterval = absl::Milliseconds(200);

// Calls `on_change` with the run, now and after changes, until it has ended.
absl::Status Follow(LabState& lab, const grpc::ServerContext& context, uint64_t id,
                    const std::function<absl::Status(const v1::Run&)>& on_change) {
  uint64_t seen = 0;
  while (!context.IsCancelled()) {
    const uint64_t changes = lab.dispatcher.WaitForChange(seen, kFollowInterval);
    if (std::exchange(seen, changes) == changes) continue;
    ASSIGN_OR_RETURN(const v1::Run run, DescribeRun(lab, id));
    RETURN_IF_ERROR(on_change(run));
    if (model::HasEnded(run.state())) return absl::OkStatus();
    lab.dispatcher.WaitForEnd(kFollowInterval);
  }
  return rpc::StatusOfWrite(false);
}

absl::Status RequireMachine(const v1::Run& run, const std::string& machine) {
  std::vector<std::string> names;
  std::ranges::transform(run.jobs(), std::back_inserter(names), &v1::Job::machine);
  names.erase(std::ranges::unique(names).begin(), names.end());
  if (machine.empty() || std::ranges::count(names, machine) > 0) return absl::OkStatus();
  return NotFound("run ", run.id(), " has no job on ", text::Quoted(machine), "; ",
                  text::Suggest(machine, names));
}

}  // namespace

absl::StatusOr<v1::Run> Submit(LabState& lab, const grpc::ServerContext& context,
                               const v1::RunRequest& request) {
  ASSIGN_OR_RETURN(const v1::Caller caller, lab.tokens.HolderOf(rpc::TokenOf(context)));
  // The text form, because it puts maps in order.
  std::string text;
  google::protobuf::TextFormat::PrintToString(request, &text);
  ASSIGN_OR_RETURN(const uint64_t id, SubmitRunAs(lab, caller.name(), request, rpc::Digest(text)));
  // A run's snapshot, which may have been narrowed, is told from a whole file by its lack of
  // settings.
  if (caller.role() != v1::ROLE_ANALYZER && request.config().has_settings()) {
    const auto no_deletion = lab.LockAgainstDeletion(request.config().project());
    // The run is stored, so a failure here is only logged.
    if (const absl::Status saved = lab.tracked.SaveSubmitted(request.config()); !saved.ok())
      system::Log(saved.message());
  }
  return DescribeRun(lab, id);
}

absl::StatusOr<v1::Run> DescribeRun(LabState& lab, uint64_t id) {
  ASSIGN_OR_RETURN(v1::Run run, LoadRunWithJobs(lab.store, id));
  lab.dispatcher.Describe(run);
  return run;
}

absl::StatusOr<v1::Run> Cancel(LabState& lab, const grpc::ServerContext& context, uint64_t run) {
  ASSIGN_OR_RETURN(const v1::Caller caller, lab.tokens.HolderOf(rpc::TokenOf(context)));
  RETURN_IF_ERROR(lab.dispatcher.Cancel(run, caller.name()));
  return LoadRunWithJobs(lab.store, run);
}

absl::Status Watch(LabState& lab, const grpc::ServerContext& context, uint64_t run,
                   const std::function<absl::Status(const v1::Run&)>& send) {
  v1::Run sent;
  return Follow(lab, context, run, [&](const v1::Run& now) {
    if (google::protobuf::util::MessageDifferencer::Equals(sent, now)) return absl::OkStatus();
    sent = now;
    return send(sent);
  });
}

absl::Status SendLogs(LabState& lab, const grpc::ServerContext& context,
                      const v1::ReadLogsRequest& request,
                      const std::function<absl::Status(const v1::LogChunk&)>& send) {
  std::map<uint64_t, std::string> positions(request.after().begin(), request.after().end());
  const auto send_new = [&](const v1::Run& run) {
    for (const v1::Job& job : run.jobs()) {
      if (!request.machine().empty() && request.machine() != job.machine()) continue;
      RETURN_IF_ERROR(ReadLog(lab.store, job.id(), positions[job.id()], send));
    }
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const v1::Run run, LoadRunWithJobs(lab.store, request.run_id()));
  RETURN_IF_ERROR(RequireMachine(run, request.machine()));
  return request.follow() ? Follow(lab, context, run.id(), send_new) : send_new(run);
}

absl::Status SendFiles(LabState& lab, uint64_t run,
                       const std::function<absl::Status(const v1::FilePiece&)>& send) {
  RETURN_IF_ERROR(LoadRun(lab.store, run).status());
  return lab.store.Scan<v1::RawFile>(
      Key(Table::kRunFile, run), "",
      [&](absl::string_view, const v1::RawFile& file) -> absl::StatusOr<bool> {
        v1::FilePiece piece;
        piece.set_path(file.path());
        for (size_t at = 0; at == 0 || at < file.data().size(); at += rpc::kChunkBytes) {
          piece.set_data(file.data().substr(at, rpc::kChunkBytes));
          RETURN_IF_ERROR(send(piece));
        }
        return true;
      });
}

}  // namespace perflab::controller
