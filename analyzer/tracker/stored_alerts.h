// The controller's alerts, as detection reads and saves them.
#pragma once

#include <map>

#include "analyzer/alerts/branch_detection.h"
#include "analyzer/controller_client/controller_client.h"

namespace perflab::analyzer {

// One branch's alerts in the lab. It remembers those that it last gave, and reads only the ones
// that have changed. For one thread.
class StoredAlerts : public AlertStore {
 public:
  StoredAlerts(ControllerClient controller, std::string project, std::string branch)
      : controller_(std::move(controller)),
        project_(std::move(project)),
        branch_(std::move(branch)) {}

  absl::StatusOr<std::vector<v1::Alert>> Load(const Filter& wanted) override;
  absl::Status Save(const v1::Alert& alert) override;
  absl::StatusOr<std::string> FirstSuspect(const v1::Range& range) override;

 private:
  ControllerClient controller_;
  std::string project_;
  std::string branch_;
  std::map<uint64_t, v1::Alert> known_;
};

}  // namespace perflab::analyzer
