#include "controller/upkeep/retention.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "common/protocol/time.h"
#include "controller/store/store.h"
#include "perflab/v1/controller.pb.h"
#include "perflab/v1/store.pb.h"

namespace perflab::controller {

namespace {

constexpr size_t kExpiredInBatch = 1000;

// Ids count up with time, so the first young record ends the search.
template <typename Record>
absl::Status DeleteOlder(Store& store, Table table, absl::Time limit) {
  Batch batch;
  size_t count = 0;
  RETURN_IF_ERROR(store.Scan<Record>(
      Key(table), "", [&](absl::string_view suffix, const Record& record) -> absl::StatusOr<bool> {
        if (protocol::FromProto(record.receive_time()) >= limit) return false;
        batch.Delete(absl::StrCat(Key(table), suffix));
        if (++count % kExpiredInBatch == 0) RETURN_IF_ERROR(store.Write(std::exchange(batch, {})));
        return true;
      }));
  return count == 0 ? absl::OkStatus() : store.Write(std::move(batch));
}

}  // namespace

absl::Status DeleteExpired(Store& store, const Retention& retention, absl::Time now) {
  RETURN_IF_ERROR(DeleteOlder<v1::LogChunk>(store, Table::kLog, now - retention.logs));
  RETURN_IF_ERROR(DeleteOlder<v1::RawFile>(store, Table::kRunFile, now - retention.raw_files));
  return DeleteOlder<v1::RawFile>(store, Table::kRawFile, now - retention.raw_files);
}

}  // namespace perflab::controller
