#pragma once

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/system/descriptor.h"

namespace perflab::system {

// An advisory lock between processes, on a file that is created if need be. It is released when
// this object is destroyed or its process dies.
class FileLock {
 public:
  enum class Mode : uint8_t { kShared, kExclusive };

  static absl::StatusOr<FileLock> Open(const std::filesystem::path& path);

  // False if another holder is in the way.
  bool TryLock(Mode mode) const { return file_.TryLock(mode == Mode::kShared); }
  void Unlock() const { file_.Unlock(); }

 private:
  explicit FileLock(Descriptor file) : file_(std::move(file)) {}

  Descriptor file_;
};

// Creates `folder` for this process alone to keep its data in: private to its owner, and ignored by
// git so that its secrets are never measured or committed as part of a working tree. Waits up to
// `timeout` for another holder to let go of it.
absl::StatusOr<FileLock> ClaimDataFolder(const std::filesystem::path& folder,
                                         absl::Duration timeout = absl::ZeroDuration());

}  // namespace perflab::system
