// Keeps one branch's alerts in step with its history, a bounded part at a time.
#pragma once

#include <functional>
#include <set>

#include "analyzer/alerts/reconcile_alerts.h"
#include "analyzer/history/series_reader.h"

namespace perflab::analyzer {

// A branch's alerts, wherever they are kept.
class AlertStore {
 public:
  virtual ~AlertStore() = default;

  using Filter = std::function<bool(const v1::Alert& brief)>;

  // Whole, and oldest first.
  virtual absl::StatusOr<std::vector<v1::Alert>> Load(const Filter& wanted) = 0;
  virtual absl::Status Save(const v1::Alert& alert) = 0;
  // The first commit after the range's base, measured or not.
  virtual absl::StatusOr<std::string> FirstSuspect(const v1::Range& range) = 0;
};

// What has happened since the last pass.
struct NewSinceLastPass {
  std::set<std::string> revisions;  // Those with new points.
  bool new_rules = false;           // The whole history may now read otherwise.
};

// One pass. It refers to all that it is given, and `windows` are as reader.ReadLast(kWindowPoints)
// gives them.
struct BranchDetection {
  // Scans the settled segments that the new points affect, then the windows, and now and then for
  // slow creep. It saves only at the end, so that nobody hears of a step whose fix comes later in
  // the same pass. `progress` is null for a branch that it has never seen.
  absl::StatusOr<v1::BranchProgress> Run(const NewSinceLastPass& arrivals,
                                         const v1::BranchProgress* progress) const;

  const SeriesReader& reader;
  const BranchHistory& windows;
  SeriesChangeCache& cache;  // Of the windows.
  const v1::Tracked& tracked;
  AlertStore& alerts;
  ReconcileContext context;
};

}  // namespace perflab::analyzer
