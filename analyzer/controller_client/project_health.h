// A project's health in the controller: what has fallen silent, and which of the lab's work fails.
#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "analyzer/alerts/silence.h"
#include "analyzer/controller_client/controller_client.h"

namespace perflab::analyzer {

// Safe to share between threads.
class ProjectHealth {
 public:
  ProjectHealth(ControllerClient controller, std::string project)
      : controller_(std::move(controller)), project_(std::move(project)) {}

  // Replaces all but the faults.
  absl::Status SetSilences(Silences silences);
  // Of one part of the lab's own work, such as an outlet. An empty text ends it.
  absl::Status SetFault(const std::string& part, const std::string& text);
  absl::Status MarkTold(const std::set<std::string>& keys);

 private:
  absl::Status Change(const std::function<void(Silences&)>& change);

  const ControllerClient controller_;
  const std::string project_;
  std::mutex mutex_;
};

}  // namespace perflab::analyzer
