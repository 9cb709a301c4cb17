#include "controller/dispatch/job_logs.h"

#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/text/escape.h"

namespace perflab::controller {

void AppendLog(const v1::Report& report, const Interpretation& found, Batch& batch) {
  const v1::Lease& lease = report.lease();
  std::string log;
  if (report.sequence() == 1 && lease.attempt() > 1) {
    absl::StrAppend(&log, "== attempt ", lease.attempt(), "\n");
  }
  log += report.log();
  for (const std::string& note : found.notes) absl::StrAppend(&log, "warning: ", note, "\n");
  if (!found.failure.empty()) absl::StrAppend(&log, "failed: ", found.failure, "\n");
  if (!report.fault().empty()) absl::StrAppend(&log, "interrupted: ", report.fault(), "\n");
  if (log.empty()) return;
  v1::LogChunk chunk;
  *chunk.mutable_receive_time() = protocol::ToProto(absl::Now());
  chunk.set_text(text::ValidUtf8(log));
  batch.Put(Key(Table::kLog, lease.job_id(), lease.attempt(), report.sequence()), chunk);
}

absl::Status ReadLog(const Store& store, uint64_t job, std::string& position,
                     const std::function<absl::Status(const v1::LogChunk&)>& send) {
  const std::string after = position;
  return store.Scan<v1::LogChunk>(
      Key(Table::kLog, job), after,
      [&](absl::string_view suffix, v1::LogChunk chunk) -> absl::StatusOr<bool> {
        position = std::string(suffix);
        chunk.set_job_id(job);
        chunk.set_position(position);
        RETURN_IF_ERROR(send(chunk));
        return true;
      });
}

}  // namespace perflab::controller
