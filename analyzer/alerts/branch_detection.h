// Keeps one branch's alerts in step with its history, a bounded part at a time.
#pragma once

#include <functional>
#include <set>

#include "analyzer/alerts/reconcile.h"
#include "analyzer/history/series_reader.h"

namespace perflab::analyzer {

// A branch's alerts, wherever they are kept.
class AlertStore {
 public:
  virtual ~AlertStore() = default;

  // Whole, and oldest first. Closed ones that lie before the position `since` may be left out.
  virtual absl::StatusOr<std::vector<v1::Alert>> Load(const Line& line, uint32_t since) = 0;
  virtual absl::Status Save(const v1::Alert& alert) = 0;
  // The first commit after the range's base, measured or not.
  virtual absl::StatusOr<std::string> FirstSuspect(const v1::Range& range) = 0;
};

// What has happened since the last pass.
struct Arrivals {
  std::set<std::string> revisions;  // Those with new points.
  bool new_rules = false;           // The whole history may now read otherwise.
};

// One pass. It refers to all that it is given, and `windows` are as reader.Last(kWindowPoints)
// gives them.
struct BranchDetection {
  // Surveys the settled stretches that the arrivals reach, and then the windows.
  absl::Status Run(const Arrivals& arrivals);

  // Raises creep that is too slow for the windows, if the line has grown enough since it was
  // `searched` revisions long, and then sets that.
  absl::Status SearchForSlowCreep(uint32_t& searched);

  const SeriesReader& reader;
  const Results& windows;
  ShiftCache& cache;  // Of the windows.
  const v1::Tracked& tracked;
  AlertStore& alerts;
  Surroundings around;
};

}  // namespace perflab::analyzer
