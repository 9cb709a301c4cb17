#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "absl/status/statusor.h"

namespace perflab::controller {

// An ordered map from bytes to bytes that outlasts a crash. Safe to share between threads.
class Engine {
 public:
  struct Change {
    enum class Kind : uint8_t { kPut, kDelete, kDeletePrefix };

    Kind kind;
    std::string key;
    std::string value;
  };
  // Returns false to stop.
  using Visit = std::function<absl::StatusOr<bool>(absl::string_view key, absl::string_view value)>;

  virtual ~Engine() = default;

  // All or none. With `sync`, these and all earlier changes are on disk when it returns.
  virtual absl::Status Write(std::vector<Change> changes, bool sync) = 0;

  virtual absl::StatusOr<std::optional<std::string>> Find(const std::string& key) const = 0;

  // The keys from `start` on that begin with `prefix`, as of one instant.
  virtual absl::Status Scan(const std::string& prefix, const std::string& start,
                            const Visit& visit) const = 0;

  // ResourceExhausted if the disk is too full for new results.
  virtual absl::Status CheckSpace() const = 0;
};

}  // namespace perflab::controller
