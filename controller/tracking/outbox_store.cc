#include "controller/tracking/outbox_store.h"

#include <map>
#include <set>

#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "config/validate.h"

namespace perflab::controller {
namespace {

constexpr size_t kMostWaiting = 10'000;
constexpr size_t kOutboxReplyBytes = size_t{2} << 20U;

}  // namespace

absl::StatusOr<v1::OutboxState> UpdateOutbox(Store& store, const v1::UpdateOutboxRequest& request) {
  RETURN_IF_ERROR(config::CheckName("outlet", request.outlet()));
  const auto key_of = [&](const auto&... id) {
    return Key(Table::kOutbox, request.project(), request.outlet(), id...);
  };
  ASSIGN_OR_RETURN(const auto stored, store.All<v1::OutboxMessage>(key_of()));
  std::map<uint64_t, v1::OutboxMessage> waiting;
  for (const v1::OutboxMessage& message : stored) waiting[message.id()] = message;

  Batch batch;
  for (const uint64_t id : request.delivered()) {
    if (waiting.erase(id) > 0) batch.Delete(key_of(id));
  }
  for (const v1::OutboxMessage& failed : request.failed()) {
    if (!waiting.contains(failed.id())) continue;
    waiting[failed.id()] = failed;
    batch.Put(key_of(failed.id()), failed);
  }
  std::set<std::string> keys;
  for (const auto& [id, message] : waiting) keys.insert(message.key());
  for (v1::OutboxMessage message : request.added()) {
    if (!keys.insert(message.key()).second) continue;
    if (waiting.size() >= kMostWaiting)
      return absl::ResourceExhaustedError(absl::StrCat(kMostWaiting, " messages are waiting"));
    ASSIGN_OR_RETURN(const uint64_t id, store.NextId("message"));
    message.set_id(id);
    *message.mutable_create_time() = protocol::ToProto(absl::Now());
    batch.Put(key_of(id), message);
    waiting[id] = std::move(message);
  }
  if (batch.size() > 0) RETURN_IF_ERROR(store.Write(std::move(batch)));

  v1::OutboxState state;
  state.set_waiting(static_cast<uint32_t>(waiting.size()));
  size_t bytes = 0;
  for (auto& [id, message] : waiting) {
    if (bytes > kOutboxReplyBytes) break;
    bytes += message.ByteSizeLong();
    *state.add_messages() = std::move(message);
  }
  return state;
}

}  // namespace perflab::controller
