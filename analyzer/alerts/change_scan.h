// One look at some points of every series of a branch. No I/O.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "absl/strings/string_view.h"
#include "analyzer/alerts/change_groups.h"
#include "analyzer/alerts/window.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

// Each series' shifts, kept from one survey of a branch to the next.
struct CachedShifts {
  size_t fingerprint = 0;  // Of all that they follow from.
  std::vector<Shift> shifts;
};
using SeriesChangeCache = std::vector<CachedShifts>;

bool TracksMetric(const v1::Settings& settings, absl::string_view metric);

// False if the settings or a mute keep this series from raising alerts.
bool IsTracked(const v1::Tracked& tracked, const v1::Subject& subject, const std::string& machine);

// The positions of a range's suspects, unless its last one has left the line.
std::optional<RevisionSpan> SpanOf(const Timeline& timeline, const v1::Range& range);

// The reverse, for a span that does not start the line.
v1::Range RangeOf(const Timeline& timeline, RevisionSpan span);

// Its range, or if experiments have narrowed that to commits without results, the one around it.
const v1::Range& MeasuredRange(const Timeline& timeline, const v1::Finding& finding);

// Refers to all that it is given.
class ChangeScan {
 public:
  // `alerts` are the branch's.
  ChangeScan(const BranchHistory& results, const Focus& focus, const v1::Tracked& tracked,
         std::span<const v1::Alert> alerts, SeriesChangeCache& cache);
  ChangeScan(const ChangeScan&) = delete;

  const BranchHistory& results() const { return results_; }
  const Timeline& timeline() const { return results_.timeline(); }
  const Focus& focus() const { return focus_; }
  const v1::Tracked& tracked() const { return tracked_; }
  const std::vector<Group>& groups() const { return groups_; }
  double evidence_needed() const { return evidence_needed_; }
  bool IsStrong(const Group& group) const { return group.evidence >= evidence_needed_; }

  // False if it is another survey's to raise.
  bool IsInFocus(const Group& group) const;
  // True if these points are not enough to judge the alert by. They can still show its fix.
  bool IsSettled(const v1::Alert& alert) const;
  // True if some of its series are known to have come back, perhaps after these points.
  bool MayMissRecovery(const v1::Finding& finding) const;
  // The shift with which a settled alert's series came back, or null.
  const Shift* ComebackOf(const v1::Alert& alert, const v1::Movement& movement) const;

  // False if only imported results show it.
  bool CanRerun(const Group& group) const;

  // Empty for a series that is not tracked.
  const std::optional<detect::Floors>& FloorsOf(uint32_t series) const { return floors_[series]; }

  std::optional<uint32_t> SeriesOf(const v1::Movement& movement) const {
    return results_.Find(movement.subject(), movement.machine(), movement.configuration());
  }

 private:
  std::map<uint32_t, std::vector<RevisionSpan>> AcceptedOf(std::span<const v1::Alert> alerts) const;
  void SetFloors();
  void Refit(std::span<const v1::Alert> alerts, SeriesChangeCache& cache) const;
  void MarkComebacks(const v1::Alert& alert);

  const BranchHistory& results_;
  const Focus focus_;
  const v1::Tracked& tracked_;
  std::vector<std::optional<detect::Floors>> floors_;
  std::vector<Shift> shifts_;  // By series.
  std::vector<Group> groups_;
  double evidence_needed_ = 0;
};

}  // namespace perflab::analyzer
