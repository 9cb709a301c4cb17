// Which changes a branch's alerts already cover. No I/O.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "analyzer/alerts/change_scan.h"

namespace perflab::analyzer {

// True if experiments, and no longer the series, say which series it has and where it lies.
bool IsConfirmed(const v1::Alert& alert);

// True if a paired run closed it.
bool IsRefuted(const v1::Alert& alert);

// An alert covers a change of one of its series, in its direction, that overlaps its widest range.
// This refers to all that it is given.
class AlertCoverage {
 public:
  AlertCoverage(const ChangeScan& scan, std::span<const v1::Alert> alerts);

  // The oldest confirmed alert that covers this change, or one of the group's. Null if there is
  // none.
  const v1::Alert* OwnerOf(const SeriesChange& change) const;
  const v1::Alert* OwnerOf(const ChangeGroup& group) const;

  bool Covers(const v1::Alert& alert, const SeriesChange& change) const;

  // True if any alert covers one of its changes.
  bool IsKnown(const ChangeGroup& group) const;
  // True if a paired run is about to decide on some of it, or has refuted most of it.
  bool IsHeldBack(const ChangeGroup& group) const;

  // The series that other alerts of the same investigation have.
  std::set<uint32_t> SiblingsOf(const v1::Alert& alert) const;

 private:
  struct CoveringAlert {
    const v1::Alert* alert;
    RevisionSpan span;
  };

  std::vector<CoveringAlert> AlertsCovering(const SeriesChange& change) const;

  std::map<uint32_t, std::vector<CoveringAlert>> by_series_;
};

}  // namespace perflab::analyzer
