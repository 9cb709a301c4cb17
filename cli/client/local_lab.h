#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "perflab/v1/access.pb.h"

namespace perflab::cli {

// The lab that --local runs inside this process. It stops when destroyed.
class LocalLab {
 public:
  virtual ~LocalLab() = default;

  virtual v1::Connection connection() const = 0;

  // Carries out investigations from now on.
  virtual void StartTracking() = 0;
};

// Null in a build without the server. main.cc supplies it, so that commands link without one.
using LocalLabStarter = absl::StatusOr<std::unique_ptr<LocalLab>> (*)();

}  // namespace perflab::cli
