#pragma once

#include <mutex>
#include <string>
#include "controller/dispatch/dispatcher.h"
#include "controller/revisions/revision_resolver.h"
#include "controller/tracking/alert_store.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {

// The lab's investigations, which people start and stop, and the leading analyzer carries out.
// Safe to share between threads.
class InvestigationStore {
 public:
  InvestigationStore(Store& store, ChangeFeed& feed, AlertStore& alerts,
                     RevisionResolver& revisions, Dispatcher& dispatcher)
      : store_(store),
        feed_(feed),
        alerts_(alerts),
        revisions_(revisions),
        dispatcher_(dispatcher) {}

  absl::StatusOr<v1::Investigation> Start(const v1::Investigation& asked, const std::string& actor);
  absl::StatusOr<v1::Investigation> Get(uint64_t id) const;
  absl::StatusOr<v1::Investigation> Cancel(uint64_t id, const std::string& actor);
  absl::StatusOr<v1::Investigation> Save(const v1::SaveInvestigationRequest& request);

 private:
  // Checks the request, and resolves its two revisions.
  absl::StatusOr<v1::RunRequest> ResolveEnds(const v1::RunRequest& request, bool explain);
  absl::StatusOr<std::string> ResolveSuspect(const std::string& project, const v1::Range& range,
                                             const std::string& name);

  Store& store_;
  ChangeFeed& feed_;
  AlertStore& alerts_;
  RevisionResolver& revisions_;
  Dispatcher& dispatcher_;
  std::mutex mutex_;
};

}  // namespace perflab::controller
