#pragma once

#include <filesystem>
#include <mutex>
#include <optional>

#include "absl/status/statusor.h"
#include "common/system/descriptor.h"

namespace perflab::controller {

// A file beside RocksDB's, with a sequence number that the synced writes have reached. By itself,
// RocksDB cannot tell a log that has lost its end from one whose last write was torn. The file is
// never synced: after a power cut it may be behind, but it is never ahead.
// Safe to share between threads.
class AcknowledgedMark {
 public:
  // Empty if the store has none, as after a restore.
  static std::optional<uint64_t> Read(const std::filesystem::path& store);

  // Must come before Raise.
  absl::Status Open(const std::filesystem::path& store, uint64_t sequence);
  void Raise(uint64_t sequence);

 private:
  std::mutex mutex_;
  system::Descriptor file_;
  uint64_t sequence_ = 0;
};

}  // namespace perflab::controller
