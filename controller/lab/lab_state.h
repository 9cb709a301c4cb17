#pragma once

#include <shared_mutex>
#include "controller/dispatch/dispatcher.h"
#include "controller/ingest/importer.h"
#include "controller/registry/credentials.h"
#include "controller/store/rocks_engine.h"
#include "controller/tracking/alert_store.h"
#include "controller/tracking/investigation_store.h"
#include "controller/tracking/tracked_projects.h"

namespace perflab::controller {

struct ProjectLocks {
  // Shared by whatever adds to the project or needs it to stay; held alone to delete it.
  std::shared_mutex existence;
  std::mutex pull_requests;
  std::mutex outboxes;
};

// Everything that the services work on, as OpenLab makes it.
// Each part is safe to share between threads.
struct LabState {
  LabState(const std::filesystem::path& folder, std::unique_ptr<RocksEngine> opened,
           SchedulerLimits scheduler_limits)
      : data(folder),
        scratch(folder / "scratch"),
        limits(scheduler_limits),
        engine(std::move(opened)) {}

  // While the result is held, the project cannot be deleted. It need not exist.
  std::shared_lock<std::shared_mutex> LockAgainstDeletion(const std::string& project) {
    return std::shared_lock(projects[project].existence);
  }

  // For writes that only the leading analyzer may make, and only to a project that exists.
  absl::Status RequireProjectAndLeader(const std::string& project,
                                       const std::string& analyzer) const;

  // How others reach this lab, without a token. Empty until the controller listens.
  v1::Connection Connection() const;
  void SetAddress(const std::string& address);

  const std::filesystem::path data;
  const std::filesystem::path scratch;  // For files in transit. Emptied at each start.
  const SchedulerLimits limits;
  const std::unique_ptr<RocksEngine> engine;
  Store store{*engine};
  TokenRegistry tokens{store};
  Credentials credentials;  // Never changes after OpenLab.
  bool is_private = false;  // As in ControllerOptions.
  RevisionResolver revisions{store, data / "mirrors"};
  MachineRegistry machines{store, tokens};
  LaunchStore launches{store, machines};
  Importer importer{store, machines, revisions, launches};
  Dispatcher dispatcher{store, machines, launches, limits};
  ChangeFeed feed{store};
  TrackedProjects tracked{store, feed};
  AlertStore alerts{store, feed};
  InvestigationStore investigations{store, feed, alerts, revisions, dispatcher};
  ByProject<ProjectLocks> projects;

 private:
  mutable std::mutex mutex_;
  std::string address_;
};

}  // namespace perflab::controller
