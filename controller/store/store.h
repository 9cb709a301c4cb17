// The lab's one RocksDB database, as an ordered map from keys to protos.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/status/status.h"
#include "controller/store/keys.h"
#include "google/protobuf/message_lite.h"

namespace perflab::controller {

using keys::Key;
using keys::Table;

constexpr uint32_t kStoreFormat = 1;

// Changes that are stored all together or not at all.
class Batch {
 public:
  void Put(std::string key, const google::protobuf::MessageLite& value) {
    changes_.emplace_back(std::move(key), value.SerializeAsString());
  }
  void PutBytes(std::string key, std::string value) {
    changes_.emplace_back(std::move(key), std::move(value));
  }
  void Delete(std::string key) { changes_.emplace_back(std::move(key), std::nullopt); }

 private:
  friend class Store;
  std::vector<std::pair<std::string, std::optional<std::string>>> changes_;
};

// Safe to share between threads.
class Store {
 public:
  // Creates the store if there is none. One of a newer format is refused and left untouched.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& folder);
  ~Store();

  // Returns once the batch is on disk.
  absl::Status Write(Batch batch);

  // Counts up from 1. No id is given out again once anything has been written after it.
  absl::StatusOr<uint64_t> NextId(absl::string_view counter);

  absl::StatusOr<std::optional<std::string>> FindBytes(const std::string& key) const;

  template <typename Record>
  absl::StatusOr<std::optional<Record>> Find(const std::string& key) const {
    ASSIGN_OR_RETURN(const std::optional<std::string> bytes, FindBytes(key));
    std::optional<Record> record;
    if (bytes) RETURN_IF_ERROR(Parse(key, *bytes, record.emplace()));
    return record;
  }

  // For records that others refer to, whose absence means damage.
  template <typename Record>
  absl::StatusOr<Record> Get(const std::string& key) const {
    ASSIGN_OR_RETURN(std::optional<Record> record, Find<Record>(key));
    if (!record) return Damaged(key);
    return *std::move(record);
  }

  // Visits, in order and as of one instant, the records whose keys are `prefix` and a suffix
  // greater than `after`, while `visit(suffix, record)` returns true.
  template <typename Record, typename Visit>
  absl::Status Scan(const std::string& prefix, absl::string_view after, Visit visit) const {
    return ScanBytes(prefix, after,
                     [&](absl::string_view key, absl::string_view bytes) -> absl::StatusOr<bool> {
                       Record record;
                       RETURN_IF_ERROR(Parse(key, bytes, record));
                       return visit(key.substr(prefix.size()), std::move(record));
                     });
  }

  template <typename Record>
  absl::StatusOr<std::vector<Record>> All(const std::string& prefix) const {
    std::vector<Record> records;
    RETURN_IF_ERROR(Scan<Record>(prefix, "", [&](absl::string_view, Record record) {
      records.push_back(std::move(record));
      return true;
    }));
    return records;
  }

 private:
  struct Database;
  using VisitBytes = std::function<absl::StatusOr<bool>(absl::string_view, absl::string_view)>;

  explicit Store(std::unique_ptr<Database> database);

  absl::Status ScanBytes(const std::string& prefix, absl::string_view after,
                         const VisitBytes& visit) const;
  static absl::Status Parse(absl::string_view key, absl::string_view bytes,
                            google::protobuf::MessageLite& record);
  static absl::Status Damaged(absl::string_view key);

  std::unique_ptr<Database> database_;
};

}  // namespace perflab::controller
