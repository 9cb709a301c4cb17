#pragma once

#include <filesystem>
#include "controller/store/engine.h"
#include "perflab/v1/admin.pb.h"

namespace rocksdb {
class Env;
class Snapshot;
}  // namespace rocksdb

namespace perflab::controller {

constexpr uint32_t kStoreFormat = 2;

struct RocksOptions {
  // Left free on the disk, so that RocksDB can compact and an admin can delete.
  uint64_t reserved_bytes = 0;
  rocksdb::Env* env = nullptr;  // Null for the real file system.
  bool salvage = false;  // Drop whatever follows damage in the log, instead of refusing to open.
};

class RocksEngine : public Engine {
 public:
  // Creates the database if there is none. One of a newer format is refused and left untouched,
  // as is one that has lost more than a torn last write (DataLoss). An older one is opened as it
  // is.
  static absl::StatusOr<std::unique_ptr<RocksEngine>> Open(const std::filesystem::path& folder,
                                                           RocksOptions chosen = {});

  // True if Open would refuse the store as damaged. Changes nothing.
  static bool IsDamaged(const std::filesystem::path& folder);
  // Writes a backup, the newest if `id` is 0, as a new database. Checksums are verified.
  static absl::Status Restore(const std::filesystem::path& backups, uint32_t id,
                              const std::filesystem::path& folder);

  absl::Status Write(std::vector<Change> changes, bool sync) override;
  absl::StatusOr<std::optional<std::string>> Find(const std::string& key) const override;
  absl::Status Scan(const std::string& prefix, const std::string& start,
                    const Visit& visit) const override;
  absl::Status CheckSpace() const override;

  // The database as it is now, for reading.
  std::unique_ptr<Engine> Snapshot() const;

  // Adds a verified backup to the folder, and keeps the newest `keep`, or all if that is 0.
  absl::StatusOr<v1::Backup> Backup(const std::filesystem::path& backups, uint32_t keep) const;

  // Makes `folder`, whole or not at all, a copy of the database that shares its files.
  absl::Status Checkpoint(const std::filesystem::path& folder) const;

  absl::Status VerifyChecksums() const;

  // Gives the space of deleted records back to the disk.
  absl::Status Compact() const;

  uint64_t FreeBytes() const;

 private:
  struct Database;

  explicit RocksEngine(std::shared_ptr<Database> database) : database_(std::move(database)) {}

  std::shared_ptr<Database> database_;
  std::shared_ptr<const rocksdb::Snapshot> snapshot_;
};

}  // namespace perflab::controller
