#pragma once

#include <mutex>
#include <string>

#include "controller/tracking/change_feed.h"

namespace perflab::controller {

// The lab's alerts, which the leading analyzer and people both change. Safe to share between
// threads.
class AlertStore {
 public:
  AlertStore(Store& store, ChangeFeed& feed) : store_(store), feed_(feed) {}

  absl::StatusOr<v1::Alert> Get(uint64_t id) const;
  absl::StatusOr<v1::Alert> Save(const v1::SaveAlertRequest& request);
  absl::StatusOr<v1::ListAlertsResponse> Triage(const v1::TriageRequest& request,
                                                const std::string& actor);

  // Points the alert at an investigation, in one write with `batch`.
  absl::Status Attach(const v1::Investigation& investigation, Batch batch);

 private:
  Store& store_;
  ChangeFeed& feed_;
  std::mutex mutex_;
};

}  // namespace perflab::controller
