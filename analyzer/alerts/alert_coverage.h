// Which shifts a branch's alerts already speak for. No I/O.

#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>
#include "analyzer/alerts/change_scan.h"

namespace perflab::analyzer {

// True if experiments, and no longer the series, say which series it has and where it lies.
bool IsPinned(const v1::Alert& alert);

// True if a paired run closed it.
bool IsRefuted(const v1::Alert& alert);

// Refers to all that it is given.
class Claims {
 public:
  Claims(const ChangeScan& survey, std::span<const v1::Alert> alerts);

  // The oldest pinned alert that has this shift, or one of the group's. Null if there is none.
  const v1::Alert* OwnerOf(const Shift& shift) const;
  const v1::Alert* OwnerOf(const Group& group) const;

  bool Has(const v1::Alert& alert, const Shift& shift) const;

  // True if any alert has one of its shifts.
  bool IsKnown(const Group& group) const;
  // True if a paired run is about to decide on some of it, or has refuted most of it.
  bool IsHeldBack(const Group& group) const;

  // The series that other alerts of the same investigation have.
  std::set<uint32_t> SiblingsOf(const v1::Alert& alert) const;

 private:
  struct Claim {
    const v1::Alert* alert;
    RevisionSpan span;
  };

  std::vector<Claim> On(const Shift& shift) const;

  std::map<uint32_t, std::vector<Claim>> by_series_;
};

}  // namespace perflab::analyzer
