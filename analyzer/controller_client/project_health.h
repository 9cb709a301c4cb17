#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "analyzer/alerts/silence.h"
#include "analyzer/controller_client/controller_client.h"

namespace perflab::analyzer {

// What one project says is wrong with it. Safe to share between threads.
class Health {
 public:
  Health(Lab lab, std::string project) : lab_(std::move(lab)), project_(std::move(project)) {}

  // Replaces all but the faults.
  absl::Status SetSilences(Silences silences);
  // Of one part of the lab's own work, such as an outlet. An empty text ends it.
  absl::Status SetFault(const std::string& part, const std::string& text);
  absl::Status MarkTold(const std::set<std::string>& keys);

 private:
  absl::Status Change(const std::function<void(Silences&)>& change);

  const Lab lab_;
  const std::string project_;
  std::mutex mutex_;
};

}  // namespace perflab::analyzer
