// Keeps a project's alerts up to date with its new points.
#pragma once

#include <map>
#include <memory>

#include "analyzer/alerts/silence.h"
#include "analyzer/controller_client/history_reader.h"
#include "analyzer/tracker/stored_alerts.h"

namespace perflab::analyzer {

// Works through one project's log of changed points, branch by branch. For one thread.
class Detector {
 public:
  Detector(HistoryReader& history_reader, std::string project)
      : history_reader_(history_reader),
        controller_(history_reader.controller()),
        project_(std::move(project)) {}

  // Until the log is empty but for what arrives meanwhile. Gives whatever has fallen silent.
  absl::StatusOr<Silences> Run();

  // When time alone may have changed something: a mute's end, or a platform's silence.
  absl::Time next_due() const { return next_due_; }

 private:
  struct Branch {
    std::shared_ptr<BranchWindows> windows;
    SeriesChangeCache change_cache;
    StoredAlerts alerts;
  };

  absl::StatusOr<Silences> RunOn(v1::Backlog backlog);
  // Brings the branch's windows up to date.
  absl::StatusOr<SeriesReader> Refresh(const std::string& name, const v1::Tracked& tracked,
                                       const v1::SeriesList& list, const v1::Backlog& backlog);

  HistoryReader& history_reader_;
  const ControllerClient& controller_;
  const std::string project_;
  std::string mark_;                        // As in DetectionProgress.
  std::map<std::string, Branch> branches_;  // The main line is under the empty name.
  absl::Time next_due_ = absl::InfinitePast();
};

}  // namespace perflab::analyzer
