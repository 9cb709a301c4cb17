#include "controller/store/store.h"

#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include <mutex>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"

namespace perflab::controller {
namespace {

absl::Status FromRocks(const rocksdb::Status& status) {
  return status.ok() ? absl::OkStatus() : Failure("the store failed: ", status.ToString());
}

absl::string_view View(const rocksdb::Slice& slice) { return {slice.data(), slice.size()}; }

// Opens read-only, because opening to write would already change the files.
absl::Status CheckFormat(const std::filesystem::path& folder) {
  if (!std::filesystem::exists(folder / "CURRENT")) return absl::OkStatus();
  rocksdb::DB* opened = nullptr;
  RETURN_IF_ERROR(FromRocks(rocksdb::DB::OpenForReadOnly({}, folder.string(), &opened)));
  const std::unique_ptr<rocksdb::DB> db(opened);
  std::string version;
  const rocksdb::Status found = db->Get({}, Key(Table::kVersion), &version);
  // A crash between creating the store and its first write leaves it without one.
  if (found.IsNotFound()) return absl::OkStatus();
  RETURN_IF_ERROR(FromRocks(found));
  if (version == absl::StrCat(kStoreFormat)) return absl::OkStatus();
  return BadInput("the store has format ", version,
                  ", and perflab " PERFLAB_VERSION " knows only up to ", kStoreFormat,
                  "; upgrade perflab. Nothing was changed");
}

std::vector<rocksdb::ColumnFamilyDescriptor> Families() {
  rocksdb::ColumnFamilyOptions records;
  records.compression = rocksdb::kLZ4Compression;
  records.bottommost_compression = rocksdb::kZSTD;
  rocksdb::ColumnFamilyOptions bulk;
  bulk.compression = rocksdb::kZSTD;
  // Compaction then moves references to large files instead of the files.
  bulk.enable_blob_files = true;
  bulk.min_blob_size = uint64_t{64} << 10U;
  bulk.blob_compression_type = rocksdb::kZSTD;
  return {{rocksdb::kDefaultColumnFamilyName, records}, {"bulk", bulk}};
}

}  // namespace

struct Store::Database {
  ~Database() {
    for (rocksdb::ColumnFamilyHandle* family : families) {
      db->DestroyColumnFamilyHandle(family).PermitUncheckedError();
    }
  }

  rocksdb::ColumnFamilyHandle* FamilyOf(absl::string_view key) const {
    return families[keys::IsBulk(key) ? 1 : 0];
  }

  std::unique_ptr<rocksdb::DB> db;
  std::vector<rocksdb::ColumnFamilyHandle*> families;
  std::mutex counters;
};

Store::Store(std::unique_ptr<Database> database) : database_(std::move(database)) {}

Store::~Store() = default;

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& folder) {
  RETURN_IF_ERROR(At(folder.string(), CheckFormat(folder)));
  rocksdb::DBOptions options;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  options.keep_log_file_num = 5;
  options.max_total_wal_size = uint64_t{256} << 20U;
  options.max_open_files = 512;
  auto database = std::make_unique<Database>();
  rocksdb::DB* opened = nullptr;
  RETURN_IF_ERROR(
      At(folder.string(), FromRocks(rocksdb::DB::Open(options, folder.string(), Families(),
                                                      &database->families, &opened))));
  database->db.reset(opened);

  std::unique_ptr<Store> store(new Store(std::move(database)));
  Batch batch;
  batch.PutBytes(Key(Table::kVersion), absl::StrCat(kStoreFormat));
  RETURN_IF_ERROR(store->Write(std::move(batch)));
  return store;
}

absl::Status Store::Write(Batch batch) {
  rocksdb::WriteBatch changes;
  for (auto& [key, held] : batch.changes_) {
    // Moved out, so that a large import is not in memory twice.
    const std::optional<std::string> value = std::move(held);
    rocksdb::ColumnFamilyHandle* family = database_->FamilyOf(key);
    RETURN_IF_ERROR(
        FromRocks(value ? changes.Put(family, key, *value) : changes.Delete(family, key)));
  }
  rocksdb::WriteOptions options;
  options.sync = true;
  return FromRocks(database_->db->Write(options, &changes));
}

absl::StatusOr<uint64_t> Store::NextId(absl::string_view counter) {
  const std::lock_guard lock(database_->counters);
  const std::string key = Key(Table::kCounter, counter);
  ASSIGN_OR_RETURN(const std::optional<std::string> last, FindBytes(key));
  uint64_t id = 0;
  if (last && !absl::SimpleAtoi(*last, &id)) return Damaged(key);
  // Not synced: it precedes, in the one log, the synced write of whatever uses the id.
  RETURN_IF_ERROR(FromRocks(database_->db->Put({}, key, absl::StrCat(++id))));
  return id;
}

absl::StatusOr<std::optional<std::string>> Store::FindBytes(const std::string& key) const {
  std::optional<std::string> value(std::in_place);
  const rocksdb::Status found = database_->db->Get({}, database_->FamilyOf(key), key, &*value);
  if (found.IsNotFound()) return std::optional<std::string>();
  RETURN_IF_ERROR(FromRocks(found));
  return value;
}

absl::Status Store::ScanBytes(const std::string& prefix, absl::string_view after,
                              const VisitBytes& visit) const {
  const std::unique_ptr<rocksdb::Iterator> cursor(
      database_->db->NewIterator({}, database_->FamilyOf(prefix)));
  const std::string start = absl::StrCat(prefix, after);
  for (cursor->Seek(start); cursor->Valid() && cursor->key().starts_with(prefix); cursor->Next()) {
    if (!after.empty() && cursor->key() == start) continue;
    ASSIGN_OR_RETURN(const bool more, visit(View(cursor->key()), View(cursor->value())));
    if (!more) break;
  }
  return FromRocks(cursor->status());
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
