#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

#include "absl/status/statusor.h"
#include "perflab/v1/store.pb.h"

namespace perflab::agent {

// Keeps reports through a restart. They are numbered in the order in which they must be sent.
class Spool {
 public:
  virtual ~Spool() = default;

  virtual absl::StatusOr<std::map<uint64_t, v1::SpoolEntry>> Load() = 0;

  // The entry is on disk when this succeeds.
  virtual absl::Status Save(uint64_t number, const v1::SpoolEntry& entry) = 0;

  virtual void Remove(uint64_t number) = 0;
};

constexpr uint32_t kSpoolFormat = 2;

// One file for each report. Load refuses one of a newer format, and leaves it. It drops a damaged
// one with all that follow, whose job then goes on from its last whole round.
class FolderSpool : public Spool {
 public:
  explicit FolderSpool(std::filesystem::path folder) : folder_(std::move(folder)) {}

  absl::StatusOr<std::map<uint64_t, v1::SpoolEntry>> Load() override;
  absl::Status Save(uint64_t number, const v1::SpoolEntry& entry) override;
  void Remove(uint64_t number) override;

 private:
  std::filesystem::path folder_;
};

}  // namespace perflab::agent
