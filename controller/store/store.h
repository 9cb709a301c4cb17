// The lab's one database, as an ordered map from keys to protos.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <mutex>
#include "common/status/status.h"
#include "controller/store/engine.h"
#include "controller/store/keys.h"
#include "google/protobuf/message_lite.h"

namespace perflab::controller {

using keys::Key;
using keys::Table;

// A counter that only a restore or a salvage sets. Leases carry it, so that older ones are void.
constexpr const char* kEpoch = "epoch";

// Changes that are stored all together or not at all.
class Batch {
 public:
  void Put(std::string key, const google::protobuf::MessageLite& value) {
    PutBytes(std::move(key), value.SerializeAsString());
  }
  void PutBytes(std::string key, std::string value) {
    changes_.push_back({Kind::kPut, std::move(key), std::move(value)});
  }
  // For a record that this batch may read and change again: see Store::Find.
  void Amend(const std::string& key, const google::protobuf::MessageLite& value) {
    const auto [known, is_new] = amended_.try_emplace(key, changes_.size());
    if (is_new) changes_.push_back({Kind::kPut, key});
    value.SerializeToString(&changes_[known->second].value);
  }
  size_t size() const { return changes_.size(); }
  bool Amends(const std::string& key) const { return amended_.contains(key); }
  void Delete(std::string key) { changes_.push_back({Kind::kDelete, std::move(key)}); }
  void DeleteAll(std::string prefix) {
    changes_.push_back({Kind::kDeletePrefix, std::move(prefix)});
  }

 private:
  friend class Store;
  using Kind = Engine::Change::Kind;

  std::vector<Engine::Change> changes_;
  std::unordered_map<std::string, size_t> amended_;  // Indexes into `changes_`.
};

// Safe to share between threads.
class Store {
 public:
  // `engine` must outlive the store.
  explicit Store(Engine& engine) : engine_(&engine) {}

  // To be asked before taking in runs or results. Small writes may use the space that is left.
  absl::Status CheckSpace() const { return engine_->CheckSpace(); }

  // Returns once the batch is on disk.
  absl::Status Write(Batch batch);

  // It is on disk once a later Write has returned.
  absl::Status WriteUnsynced(Batch batch);
  // Returns once all earlier writes are on disk.
  absl::Status Sync() { return Write(Batch()); }

  // Counts up from 1. No id is given out again once anything has been written after it.
  absl::StatusOr<uint64_t> NextId(absl::string_view counter);

  // The last id given out, or 0.
  absl::StatusOr<uint64_t> Counter(absl::string_view counter) const;

  absl::StatusOr<std::optional<std::string>> FindBytes(const std::string& key) const {
    return engine_->Find(key);
  }

  absl::StatusOr<bool> Contains(const std::string& key) const {
    ASSIGN_OR_RETURN(const std::optional<std::string> bytes, FindBytes(key));
    return bytes.has_value();
  }

  template <typename Record>
  absl::StatusOr<std::optional<Record>> Find(const std::string& key) const {
    ASSIGN_OR_RETURN(const std::optional<std::string> bytes, FindBytes(key));
    std::optional<Record> record;
    if (bytes) RETURN_IF_ERROR(Parse(key, *bytes, record.emplace()));
    return record;
  }

  // As it will be once `batch` has been written, if that changes it only with Amend.
  template <typename Record>
  absl::StatusOr<std::optional<Record>> Find(const std::string& key, const Batch& batch) const {
    const auto amended = batch.amended_.find(key);
    if (amended == batch.amended_.end()) return Find<Record>(key);
    std::optional<Record> record;
    RETURN_IF_ERROR(Parse(key, batch.changes_[amended->second].value, record.emplace()));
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

  // As Scan, but it gives whole keys, and leaves the records unread.
  absl::Status ScanBytes(const std::string& prefix, absl::string_view after,
                         const Engine::Visit& visit) const;
  static absl::Status Parse(absl::string_view key, absl::string_view bytes,
                            google::protobuf::MessageLite& record);

 private:
  static absl::Status Damaged(absl::string_view key);

  Engine* engine_;
  std::mutex counters_;
};

}  // namespace perflab::controller
