#include "controller/store/rocks_engine.h"

#include <rocksdb/db.h>
#include <rocksdb/utilities/backup_engine.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/write_batch.h>
#include "common/status/status.h"
#include "controller/store/acknowledged_mark.h"
#include "controller/store/keys.h"

namespace perflab::controller {
namespace {

constexpr uint64_t kLeastFreeBytes = uint64_t{1} << 20U;
constexpr uint64_t kLongLogBytes = uint64_t{4} << 20U;

absl::Status DiskIsFull() {
  return absl::ResourceExhaustedError(
      "the controller's disk is full, so it takes no new runs or results; free some space, and it "
      "will go on by itself");
}

absl::Status FromRocks(const rocksdb::Status& status) {
  if (status.IsNoSpace()) return DiskIsFull();
  return status.ok() ? absl::OkStatus() : Failure("the store failed: ", status.ToString());
}

absl::string_view View(const rocksdb::Slice& slice) { return {slice.data(), slice.size()}; }

absl::Status CheckFormat(rocksdb::DB& db) {
  std::string version;
  const rocksdb::Status found = db.Get({}, keys::Key(keys::Table::kVersion), &version);
  // A crash between creating the store and its first write leaves it without one.
  if (found.IsNotFound()) return absl::OkStatus();
  RETURN_IF_ERROR(FromRocks(found));
  for (uint32_t known = 1; known <= kStoreFormat; ++known) {
    if (version == absl::StrCat(known)) return absl::OkStatus();
  }
  return BadInput("the store has format ", version,
                  ", and perflab " PERFLAB_VERSION " knows only up to ", kStoreFormat,
                  "; upgrade perflab. Nothing was changed");
}

absl::Status DamagedStore(const std::filesystem::path& folder, const std::string& how) {
  return absl::DataLossError(absl::StrCat(
      "the store is damaged: ", how, ". Nothing was changed. Bring back a backup with `perflab ",
      "restore`, or keep what precedes damage to the log with `perflab salvage --data ",
      folder.parent_path().string(), "`"));
}

// How a store is damaged, in words. Empty if it is not.
using Damage = std::optional<std::string>;

// Opens read-only, because opening to write would already change the files. With `salvage`, damage
// to the log does not count.
absl::StatusOr<Damage> FindDamage(const std::filesystem::path& folder, bool salvage) {
  const std::optional<uint64_t> acknowledged = AcknowledgedMark::Read(folder);
  if (!std::filesystem::exists(folder / "CURRENT"))
    return acknowledged ? Damage("its file CURRENT is missing") : Damage();
  rocksdb::Options options;
  // By default RocksDB stops at the first damage, and silently drops the rest of the log.
  if (!acknowledged && !salvage)
    options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  rocksdb::DB* opened = nullptr;
  const rocksdb::Status status = rocksdb::DB::OpenForReadOnly(options, folder.string(), &opened);
  if (status.IsCorruption() && !salvage) return Damage(status.ToString());
  RETURN_IF_ERROR(FromRocks(status));
  const std::unique_ptr<rocksdb::DB> db(opened);
  RETURN_IF_ERROR(CheckFormat(*db));
  const uint64_t reached = db->GetLatestSequenceNumber();
  if (salvage || reached >= acknowledged.value_or(0)) return Damage();
  return Damage(absl::StrCat("its write-ahead log has lost ", *acknowledged - reached,
                             " changes that were acknowledged"));
}

absl::Status CheckBeforeOpening(const std::filesystem::path& folder, bool salvage) {
  ASSIGN_OR_RETURN(const Damage damage, FindDamage(folder, salvage));
  return damage ? DamagedStore(folder, *damage) : absl::OkStatus();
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
  bulk.enable_blob_garbage_collection = true;
  bulk.blob_compression_type = rocksdb::kZSTD;
  return {{rocksdb::kDefaultColumnFamilyName, records}, {"bulk", bulk}};
}

// The first key that does not begin with `prefix` and follows those that do.
std::string EndOf(std::string prefix) {
  while (prefix.back() == '\xff') prefix.pop_back();
  ++prefix.back();
  return prefix;
}

}  // namespace

struct RocksEngine::Database {
  ~Database() {
    // The next start then has no long log to read.
    uint64_t unflushed = 0;
    std::error_code ignored;
    if (db != nullptr &&
        db->GetAggregatedIntProperty(rocksdb::DB::Properties::kCurSizeAllMemTables, &unflushed) &&
        unflushed > kLongLogBytes &&
        std::filesystem::space(folder, ignored).available > 2 * unflushed)
      db->Flush({}, families).PermitUncheckedError();
    for (rocksdb::ColumnFamilyHandle* family : families) {
      db->DestroyColumnFamilyHandle(family).PermitUncheckedError();
    }
  }

  rocksdb::ColumnFamilyHandle* FamilyOf(absl::string_view key) const {
    return families[keys::IsBulk(key) ? 1 : 0];
  }

  std::filesystem::path folder;
  uint64_t reserved_bytes = 0;
  AcknowledgedMark acknowledged;
  std::unique_ptr<rocksdb::DB> db;
  std::vector<rocksdb::ColumnFamilyHandle*> families;
};

absl::StatusOr<std::unique_ptr<RocksEngine>> RocksEngine::Open(const std::filesystem::path& folder,
                                                               RocksOptions chosen) {
  RETURN_IF_ERROR(WithContext(folder.string(), CheckBeforeOpening(folder, chosen.salvage)));
  rocksdb::DBOptions options;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  options.keep_log_file_num = 5;
  options.max_log_file_size = uint64_t{16} << 20U;
  options.max_total_wal_size = uint64_t{256} << 20U;
  options.max_open_files = 512;
  // Otherwise each new log would claim 70 MB of a disk that may not have them.
  options.allow_fallocate = false;
  if (chosen.env != nullptr) options.env = chosen.env;
  auto database = std::make_shared<Database>();
  database->folder = folder;
  database->reserved_bytes = chosen.reserved_bytes;
  rocksdb::DB* opened = nullptr;
  RETURN_IF_ERROR(
      WithContext(folder.string(), FromRocks(rocksdb::DB::Open(options, folder.string(), Families(),
                                                               &database->families, &opened))));
  database->db.reset(opened);
  // Opening has synced whatever the log held.
  RETURN_IF_ERROR(database->acknowledged.Open(folder, opened->GetLatestSequenceNumber()));
  std::unique_ptr<RocksEngine> engine(new RocksEngine(std::move(database)));
  const std::string version_key = keys::Key(keys::Table::kVersion);
  ASSIGN_OR_RETURN(const std::optional<std::string> version, engine->Find(version_key));
  if (!version)
    RETURN_IF_ERROR(
        engine->Write({{Change::Kind::kPut, version_key, absl::StrCat(kStoreFormat)}}, true));
  return engine;
}

bool RocksEngine::IsDamaged(const std::filesystem::path& folder) {
  return FindDamage(folder, /*salvage=*/false).value_or(Damage()).has_value();
}

absl::Status RocksEngine::Write(std::vector<Change> changes, bool sync) {
  rocksdb::WriteBatch batch;
  for (Change& held : changes) {
    // Moved out, so that a large import is not in memory twice.
    const auto [kind, key, value] = std::move(held);
    rocksdb::ColumnFamilyHandle* family = database_->FamilyOf(key);
    if (kind == Change::Kind::kPut) RETURN_IF_ERROR(FromRocks(batch.Put(family, key, value)));
    if (kind == Change::Kind::kDelete) RETURN_IF_ERROR(FromRocks(batch.Delete(family, key)));
    if (kind == Change::Kind::kDeletePrefix)
      RETURN_IF_ERROR(FromRocks(batch.DeleteRange(family, key, EndOf(key))));
  }
  // RocksDB must not find out for itself: builds with assertions abort after a failed log write.
  if (FreeBytes() < batch.GetDataSize() + kLeastFreeBytes) return DiskIsFull();
  rocksdb::WriteOptions options;
  options.sync = sync;
  // Read first, since afterwards it could count another thread's write that is not synced.
  const uint64_t sequence = database_->db->GetLatestSequenceNumber() + batch.Count();
  RETURN_IF_ERROR(FromRocks(database_->db->Write(options, &batch)));
  if (sync) database_->acknowledged.Raise(sequence);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<std::string>> RocksEngine::Find(const std::string& key) const {
  rocksdb::ReadOptions options;
  options.snapshot = snapshot_.get();
  std::optional<std::string> value(std::in_place);
  const rocksdb::Status found = database_->db->Get(options, database_->FamilyOf(key), key, &*value);
  if (found.IsNotFound()) return std::optional<std::string>();
  RETURN_IF_ERROR(FromRocks(found));
  return value;
}

absl::Status RocksEngine::Scan(const std::string& prefix, const std::string& start,
                               const Visit& visit) const {
  const std::string end = EndOf(prefix);
  const rocksdb::Slice bound(end);
  rocksdb::ReadOptions options;
  options.snapshot = snapshot_.get();
  options.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> cursor(
      database_->db->NewIterator(options, database_->FamilyOf(prefix)));
  for (cursor->Seek(start); cursor->Valid(); cursor->Next()) {
    ASSIGN_OR_RETURN(const bool more, visit(View(cursor->key()), View(cursor->value())));
    if (!more) break;
  }
  return FromRocks(cursor->status());
}

uint64_t RocksEngine::FreeBytes() const {
  std::error_code ignored;
  return std::filesystem::space(database_->folder, ignored).available;
}

absl::Status RocksEngine::CheckSpace() const {
  return FreeBytes() >= std::max(database_->reserved_bytes, kLeastFreeBytes) ? absl::OkStatus()
                                                                             : DiskIsFull();
}

std::unique_ptr<Engine> RocksEngine::Snapshot() const {
  std::unique_ptr<RocksEngine> view(new RocksEngine(database_));
  view->snapshot_.reset(database_->db->GetSnapshot(),
                        [database = database_](const rocksdb::Snapshot* held) {
                          database->db->ReleaseSnapshot(held);
                        });
  return view;
}

absl::Status RocksEngine::Checkpoint(const std::filesystem::path& folder) const {
  rocksdb::Checkpoint* made = nullptr;
  RETURN_IF_ERROR(FromRocks(rocksdb::Checkpoint::Create(database_->db.get(), &made)));
  const std::unique_ptr<rocksdb::Checkpoint> checkpoint(made);
  return FromRocks(checkpoint->CreateCheckpoint(folder.string()));
}

absl::Status RocksEngine::VerifyChecksums() const {
  return FromRocks(database_->db->VerifyChecksum());
}

absl::Status RocksEngine::Compact() const {
  rocksdb::CompactRangeOptions options;
  options.blob_garbage_collection_policy = rocksdb::BlobGarbageCollectionPolicy::kForce;
  options.blob_garbage_collection_age_cutoff = 1;
  for (rocksdb::ColumnFamilyHandle* family : database_->families) {
    RETURN_IF_ERROR(FromRocks(database_->db->CompactRange(options, family, nullptr, nullptr)));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Backup> RocksEngine::Backup(const std::filesystem::path& backups,
                                               uint32_t keep) const {
  rocksdb::BackupEngine* opened = nullptr;
  const auto checked = [&](const rocksdb::Status& status) {
    return status.ok() ? absl::OkStatus()
                       : Failure("cannot back up to ", backups.string(), ": ", status.ToString());
  };
  RETURN_IF_ERROR(checked(rocksdb::BackupEngine::Open(rocksdb::BackupEngineOptions(backups),
                                                      rocksdb::Env::Default(), &opened)));
  const std::unique_ptr<rocksdb::BackupEngine> engine(opened);
  rocksdb::BackupInfo info;
  RETURN_IF_ERROR(
      checked(engine->CreateNewBackup(database_->db.get(), /*flush_before_backup=*/true)));
  RETURN_IF_ERROR(checked(engine->GetLatestBackupInfo(&info)));
  RETURN_IF_ERROR(checked(engine->VerifyBackup(info.backup_id, /*verify_with_checksum=*/true)));
  if (keep > 0) RETURN_IF_ERROR(checked(engine->PurgeOldBackups(keep)));
  v1::Backup backup;
  backup.set_id(info.backup_id);
  backup.set_bytes(info.size);
  return backup;
}

absl::Status RocksEngine::Restore(const std::filesystem::path& backups, uint32_t id,
                                  const std::filesystem::path& folder) {
  rocksdb::BackupEngineReadOnly* opened = nullptr;
  rocksdb::Status status = rocksdb::BackupEngineReadOnly::Open(
      rocksdb::BackupEngineOptions(backups), rocksdb::Env::Default(), &opened);
  const std::unique_ptr<rocksdb::BackupEngineReadOnly> engine(opened);
  if (status.ok()) {
    status = id == 0 ? engine->RestoreDBFromLatestBackup(folder, folder)
                     : engine->RestoreDBFromBackup(id, folder, folder);
  }
  return status.ok() ? absl::OkStatus()
                     : BadInput("cannot restore from ", backups.string(), ": ", status.ToString());
}

}  // namespace perflab::controller
