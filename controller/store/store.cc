#include "controller/store/store.h"

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"

namespace perflab::controller {

absl::Status Store::Write(Batch batch) {
  return engine_->Write(std::move(batch.changes_), /*sync=*/true);
}

absl::Status Store::WriteUnsynced(Batch batch) {
  return engine_->Write(std::move(batch.changes_), /*sync=*/false);
}

absl::StatusOr<uint64_t> Store::Counter(absl::string_view counter) const {
  const std::string key = Key(Table::kCounter, counter);
  ASSIGN_OR_RETURN(const std::optional<std::string> last, FindBytes(key));
  uint64_t id = 0;
  if (last && !absl::SimpleAtoi(*last, &id)) return Damaged(key);
  return id;
}

absl::StatusOr<uint64_t> Store::NextId(absl::string_view counter) {
  const std::lock_guard lock(counters_);
  ASSIGN_OR_RETURN(const uint64_t last, Counter(counter));
  Batch batch;
  batch.PutBytes(Key(Table::kCounter, counter), absl::StrCat(last + 1));
  // Not synced: it precedes, in the one log, the synced write of whatever uses the id.
  RETURN_IF_ERROR(engine_->Write(std::move(batch.changes_), /*sync=*/false));
  return last + 1;
}

absl::Status Store::ScanBytes(const std::string& prefix, absl::string_view after,
                              const Engine::Visit& visit) const {
  // A NUL more makes the first key that follows.
  return engine_->Scan(prefix, after.empty() ? prefix : absl::StrCat(prefix, after) + '\0', visit);
}

absl::Status Store::Parse(absl::string_view key, absl::string_view bytes,
                          google::protobuf::MessageLite& record) {
  return record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ? absl::OkStatus()
                                                                             : Damaged(key);
}

absl::Status Store::Damaged(absl::string_view key) {
  return absl::DataLossError(absl::StrCat("the store is damaged: the record ",
                                          absl::CHexEscape(key), " is missing or unreadable"));
}

}  // namespace perflab::controller
