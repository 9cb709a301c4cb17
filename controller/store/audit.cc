#include "controller/store/audit.h"

#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/system/log.h"
#include "common/text/escape.h"
#include "perflab/v1/admin.pb.h"

namespace perflab::controller {

absl::Status WriteAudited(Store& store, Batch batch, const std::string& actor,
                          const std::string& action, const std::string& detail) {
  v1::AuditEntry entry;
  *entry.mutable_time() = protocol::ToProto(absl::Now());
  entry.set_actor(actor);
  entry.set_action(action);
  entry.set_detail(text::ValidUtf8(detail));
  ASSIGN_OR_RETURN(const uint64_t id, store.NextId("audit"));
  batch.Put(Key(Table::kAudit, keys::NewestFirst(id)), entry);
  RETURN_IF_ERROR(store.Write(std::move(batch)));
  system::LogEvent(absl::StrCat(actor, ": ", action, ": ", detail),
                   {{"actor", actor}, {"action", action}});
  return absl::OkStatus();
}

}  // namespace perflab::controller
