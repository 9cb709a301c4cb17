// Finds and groups the changes in some points of every series of a branch. No I/O.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "absl/strings/string_view.h"
#include "analyzer/alerts/change_groups.h"
#include "analyzer/alerts/window.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

// Each series' changes, kept from one scan of a branch to the next.
struct CachedChanges {
  size_t fingerprint = 0;  // Of all that they follow from.
  std::vector<SeriesChange> changes;
};
using SeriesChangeCache = std::vector<CachedChanges>;

bool TracksMetric(const v1::Settings& settings, absl::string_view metric);

// False if the settings or a mute keep this series from raising alerts.
bool IsTracked(const v1::Tracked& tracked, const v1::Subject& subject, const std::string& machine);

// The positions of a range's suspects, unless its last one has left the timeline.
std::optional<RevisionSpan> SpanOf(const Timeline& timeline, const v1::Range& range);

// The reverse, for a span that does not start the timeline.
v1::Range RangeOf(const Timeline& timeline, RevisionSpan span);

// Its range, or if experiments have narrowed that to commits without results, the one around it.
const v1::Range& MeasuredRange(const Timeline& timeline, const v1::Finding& finding);
std::optional<RevisionSpan> MeasuredSpan(const Timeline& timeline, const v1::Finding& finding);

// Refers to all that it is given.
class ChangeScan {
 public:
  // `alerts` are the branch's.
  ChangeScan(const BranchHistory& history, const ScanFocus& focus, const v1::Tracked& tracked,
             std::span<const v1::Alert> alerts, SeriesChangeCache& cache);
  ChangeScan(const ChangeScan&) = delete;

  const BranchHistory& history() const { return history_; }
  const Timeline& timeline() const { return history_.timeline(); }
  const ScanFocus& focus() const { return focus_; }
  const v1::Tracked& tracked() const { return tracked_; }
  const std::vector<ChangeGroup>& groups() const { return groups_; }
  double evidence_needed() const { return evidence_needed_; }
  bool IsStrong(const ChangeGroup& group) const { return group.evidence >= evidence_needed_; }

  // False if it is another scan's to raise.
  bool IsInFocus(const ChangeGroup& group) const;
  // True if these points are not enough to judge the alert by. They can still show its fix.
  bool IsSettled(const v1::Alert& alert) const;
  // True if some of its series are known to have come back, perhaps after these points.
  bool MayMissRecovery(const v1::Finding& finding) const;
  // The change with which a settled alert's series came back, or null.
  const SeriesChange* RecoveryOf(const v1::Alert& alert, const v1::Movement& movement) const;

  // False if only imported results show it.
  bool CanRerun(const ChangeGroup& group) const;

  // Empty for a series that is not tracked.
  const std::optional<detect::Floors>& FloorsOf(uint32_t series) const { return floors_[series]; }

  std::optional<uint32_t> SeriesOf(const v1::Movement& movement) const {
    return history_.Find(movement.subject(), movement.machine(), movement.configuration());
  }

 private:
  std::map<uint32_t, std::vector<RevisionSpan>> AcceptedOf(std::span<const v1::Alert> alerts) const;
  void SetFloors();
  void Refit(std::span<const v1::Alert> alerts, SeriesChangeCache& cache) const;
  void MarkRecoveries(const v1::Alert& alert);

  const BranchHistory& history_;
  const ScanFocus focus_;
  const v1::Tracked& tracked_;
  std::vector<std::optional<detect::Floors>> floors_;
  std::vector<SeriesChange> changes_;  // By series.
  std::vector<ChangeGroup> groups_;
  double evidence_needed_ = 0;
};

}  // namespace perflab::analyzer
