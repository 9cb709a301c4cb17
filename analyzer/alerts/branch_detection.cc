#include "analyzer/alerts/branch_detection.h"

#include <algorithm>
#include <map>

#include "common/status/status.h"
#include "model/alert_lifecycle.h"
#include "model/alert_queries.h"

namespace perflab::analyzer {
namespace {

constexpr uint32_t kFewestSlowCreepPoints = 32;
constexpr uint32_t kRevisionsBetweenCreepSearches = 64;
// A new alert has such an id until it is saved.
constexpr uint64_t kFirstUnsavedId = uint64_t{1} << 63U;

// False for a closed alert that lies before all the windows of its largest series' benchmark.
bool MayMatter(const BranchHistory& windows, const v1::Alert& brief) {
  const v1::Finding& finding = brief.finding();
  if (model::IsOpen(brief) || brief.state() == v1::Alert::STATE_CLOSED ||
      finding.movements().empty())
    return true;
  const v1::Movement& largest = finding.movements(0);
  const auto series = windows.Find(largest.subject(), largest.machine(), largest.configuration());
  const auto last = windows.timeline().PositionOf(
      (finding.has_fix() ? finding.fix() : MeasuredRange(windows.timeline(), finding)).last());
  if (!series || !last) return series.has_value();
  return std::ranges::any_of(windows.SiblingsOf(*series), [&](uint32_t sibling) {
    return windows.PointsOf(sibling).front().revision <= *last;
  });
}

// `earlier` is null for a new alert.
bool NeedsSearchForFix(const v1::Alert* earlier, const v1::Alert& alert) {
  const v1::Finding& finding = alert.finding();
  return model::IsOpen(alert) &&
         (earlier == nullptr || !model::IsOpen(*earlier) ||
          (earlier->finding().recovered() > 0 && earlier->finding().series() != finding.series()));
}

enum class ScanOutcome : uint8_t {
  kComplete,
  kNeedsSearchForFix,  // It left an alert open whose fix nobody has looked for.
};

// The scans of one pass, and the alerts that they have changed so far.
class ScanSequence {
 public:
  explicit ScanSequence(const BranchDetection& pass) : pass_(pass) {}

  absl::StatusOr<ScanOutcome> Scan(const BranchHistory& history, const ScanFocus& focus,
                                   SeriesChangeCache& cache) {
    const auto all = [](const v1::Alert&) { return true; };
    const bool latest = focus.kind == ScanFocus::Kind::kLatest;
    ASSIGN_OR_RETURN(std::vector<v1::Alert> alerts, Load([&](const v1::Alert& brief) {
                       return !latest || MayMatter(history, brief);
                     }));
    ASSIGN_OR_RETURN(std::vector<v1::Alert> changed, ChangesFrom(history, focus, cache, alerts));
    // One that was left out may already cover what seems new.
    if (latest && std::ranges::count(changed, 0, &v1::Alert::id) > 0) {
      ASSIGN_OR_RETURN(alerts, Load(all));
      ASSIGN_OR_RETURN(changed, ChangesFrom(history, focus, cache, alerts));
    }
    ScanOutcome outcome = ScanOutcome::kComplete;
    for (v1::Alert& alert : changed) {
      const v1::Alert* earlier =
          alert.id() == 0 ? nullptr
                          : &*std::ranges::lower_bound(alerts, alert.id(), {}, &v1::Alert::id);
      if (NeedsSearchForFix(earlier, alert)) outcome = ScanOutcome::kNeedsSearchForFix;
      if (earlier == nullptr) {
        alert.set_id(kFirstUnsavedId + changed_.size());
      } else if (!changed_.contains(alert.id()) && IsRecovered(*earlier)) {
        were_recovered_[alert.id()] = *earlier;
      }
      changed_[alert.id()] = std::move(alert);
    }
    return outcome;
  }

  absl::Status Save() {
    for (auto& [id, alert] : changed_) {
      if (id >= kFirstUnsavedId && alert.state() == v1::Alert::STATE_WITHDRAWN) continue;
      if (id >= kFirstUnsavedId) alert.clear_id();
      // It was open only between two scans, which is no part of its life.
      if (were_recovered_.contains(id) && IsRecovered(alert)) {
        alert = model::NextAlert(were_recovered_[id], model::alert_event::Detected{alert.finding()},
                                 pass_.context.now);
      }
      RETURN_IF_ERROR(pass_.alerts.Save(alert));
    }
    return absl::OkStatus();
  }

 private:
  static bool IsRecovered(const v1::Alert& alert) {
    return alert.state() == v1::Alert::STATE_RECOVERED;
  }

  // As this pass has left them, in the order of their ids.
  absl::StatusOr<std::vector<v1::Alert>> Load(const AlertStore::Filter& wanted) const {
    ASSIGN_OR_RETURN(std::vector<v1::Alert> alerts, pass_.alerts.Load([&](const v1::Alert& brief) {
      return !changed_.contains(brief.id()) && wanted(brief);
    }));
    for (const auto& [id, alert] : changed_) alerts.push_back(alert);
    std::ranges::sort(alerts, {}, &v1::Alert::id);
    return alerts;
  }

  absl::StatusOr<std::vector<v1::Alert>> ChangesFrom(const BranchHistory& history,
                                                     const ScanFocus& focus,
                                                     SeriesChangeCache& cache,
                                                     std::span<const v1::Alert> alerts) const {
    absl::Status listed;
    ReconcileContext context = pass_.context;
    context.first_suspect = [&](const v1::Range& range) {
      const absl::StatusOr<std::string> first = pass_.alerts.FirstSuspect(range);
      listed.Update(first.status());
      return first.value_or(range.first());
    };
    std::vector<v1::Alert> changed =
        Reconcile(ChangeScan(history, focus, pass_.tracked, alerts, cache), alerts, context);
    RETURN_IF_ERROR(listed);
    return changed;
  }

  const BranchDetection& pass_;
  std::map<uint64_t, v1::Alert> changed_;
  std::map<uint64_t, v1::Alert> were_recovered_;  // As they are stored.
};

std::vector<RevisionSpan> SegmentsFor(const NewSinceLastPass& arrivals,
                                      const v1::BranchProgress* progress, const Timeline& timeline,
                                      uint32_t settled) {
  std::set<uint32_t> positions;
  for (const std::string& revision : arrivals.revisions) {
    if (const auto position = timeline.PositionOf(revision)) positions.insert(*position);
  }
  // Revisions that were measured earlier join a timeline without an entry in the log: at its end in
  // a merge, and anywhere once the mirror has their commits.
  bool has_unlogged = false;
  if (progress != nullptr) {
    const auto size = static_cast<uint32_t>(timeline.revisions.size());
    const std::optional<uint32_t> tip = timeline.PositionOf(progress->tip());
    const uint32_t known = tip ? *tip + 1 : std::min(progress->length(), size);
    const auto logged_before_tip = std::distance(positions.begin(), positions.lower_bound(known));
    has_unlogged = std::cmp_greater(known, progress->length() + logged_before_tip);
    for (uint32_t at = known; at < size; ++at) positions.insert(at);
  }
  if (arrivals.new_rules || has_unlogged) return SegmentsFrom(0, settled);
  return SegmentsAround(std::vector(positions.begin(), positions.end()), settled);
}

}  // namespace

absl::StatusOr<v1::BranchProgress> BranchDetection::Run(const NewSinceLastPass& arrivals,
                                                        const v1::BranchProgress* progress) const {
  const Timeline& timeline = windows.timeline();
  const uint32_t settled = SettledBefore(windows);
  ScanSequence scans(*this);
  std::vector<RevisionSpan> segments = SegmentsFor(arrivals, progress, timeline, settled);
  for (size_t at = 0; at < segments.size(); ++at) {
    const RevisionSpan segment = segments[at];
    ASSIGN_OR_RETURN(const BranchHistory points,
                     reader.ReadAround(segment, detect::kEvidencePoints, detect::kEvidencePoints));
    SeriesChangeCache none;
    ASSIGN_OR_RETURN(const ScanOutcome outcome,
                     scans.Scan(points, {ScanFocus::Kind::kSegment, segment}, none));
    if (outcome == ScanOutcome::kComplete || segment.last >= settled) continue;
    // Its fix may be anywhere from here on.
    segments.resize(at + 1);
    std::ranges::copy(SegmentsFrom(segment.last - std::min(segment.last, kSegmentOverlap), settled),
                      std::back_inserter(segments));
  }
  RETURN_IF_ERROR(scans.Scan(windows, {}, cache).status());

  v1::BranchProgress now;
  now.set_length(static_cast<uint32_t>(timeline.revisions.size()));
  if (!timeline.revisions.empty()) now.set_tip(timeline.revisions.back().id());
  // A force push may have cut the timeline short.
  if (progress != nullptr)
    now.set_creep_searched(std::min(progress->creep_searched(), now.length()));
  if (now.length() >= kFewestSlowCreepPoints * kSlowCreepStride &&
      now.length() >= now.creep_searched() + kRevisionsBetweenCreepSearches) {
    ASSIGN_OR_RETURN(const BranchHistory points,
                     reader.ReadLast(kSlowCreepPoints, kSlowCreepStride));
    SeriesChangeCache none;
    RETURN_IF_ERROR(scans.Scan(points, {ScanFocus::Kind::kSlowCreep}, none).status());
    now.set_creep_searched(now.length());
  }
  RETURN_IF_ERROR(scans.Save());
  return now;
}

}  // namespace perflab::analyzer
