#include "analyzer/investigate/bisect.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include "absl/strings/str_cat.h"
#include "analyzer/investigate/next_commit.h"
#include "common/output/quantity.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

using v1::Experiment;

// A segment must fall clearly under the threshold before it is given up, as its size is an
// estimate.
constexpr double kLeastShareOfThreshold = 0.75;
// Neither is 0: a build may ask git for its commit, and a benchmark may read a document.
constexpr double kPriorOfEmptyCommit = 1e-6;
constexpr double kPriorOfDocuments = 1e-3;
// After this many direct tests have cleared the likeliest commit, the change is sought on its
// sides.
constexpr int kMostCleared = 2;

// A commit that moves a submodule, and its steps.
struct SubmoduleRoll {
  v1::Revision commit;
  v1::Unrolled unrolled;
};

// A first-parent line, from the last commit that is known to be good.
struct CommitLine {
  bool IsInSubmodule(size_t at) const {
    return roll != nullptr && roll->unrolled.steps().contains(commits[at].id());
  }

  std::vector<v1::Revision> commits;
  std::set<std::string> rolls;       // Those of them that move a submodule.
  std::vector<std::string> known;    // Their ancestors were there before this line was merged.
  std::optional<v1::Range> landing;  // For a merged branch, or a roll in steps.
  std::optional<v1::Revision> merge;
  std::shared_ptr<const SubmoduleRoll> roll;
  std::vector<Segment> small;  // Each has some of the change, but less than the threshold.
};

class Bisection {
 public:
  Bisection(const BisectRequest& request, Prober& prober)
      : request_(request),
        prober_(prober),
        suspects_(request.suspects),
        state_{.threshold = request.threshold,
               .spread = RobustSpread(request.whole.rounds),
               .rounds_step = request.rounds_step,
               .rounds_per_build = request.rounds_per_build,
               .programs = {{request.good, request.whole.programs[0]},
                            {request.bad, request.whole.programs[1]}}} {}

  absl::StatusOr<std::vector<FoundChange>> Run() {
    ASSIGN_OR_RETURN(state_.stored_levels, prober_.StoredLevels());
    ASSIGN_OR_RETURN(CommitLine line, CommitLineTo(request_.bad, {request_.good}));
    line.known.clear();
    const bool has_commits = !line.commits.empty();
    if (!has_commits) line.commits.emplace_back().set_id(request_.bad);
    if (!has_commits || line.commits.front().id() != request_.good)
      line.commits.emplace(line.commits.begin())->set_id(request_.good);
    if (has_commits) RETURN_IF_ERROR(SearchWhole(line, request_.whole.size));
    if (found_.empty()) {
      AddChange(line, {0, line.commits.size() - 1}, request_.whole,
                has_commits ? kNotReproducedReason : "the lab has no commits between them");
    }
    return found_;
  }

 private:
  // With the parent of its oldest commit first.
  absl::StatusOr<CommitLine> CommitLineTo(const std::string& last, std::vector<std::string> known) {
    ASSIGN_OR_RETURN(const v1::Commits listed, prober_.LineTo(last, known));
    for (const std::string& id : listed.empty()) state_.priors[id] = kPriorOfEmptyCommit;
    for (const std::string& id : listed.documents()) state_.priors[id] = kPriorOfDocuments;
    CommitLine line{.commits = {listed.commits().begin(), listed.commits().end()},
                    .rolls = {listed.rolls().begin(), listed.rolls().end()},
                    .known = std::move(known)};
    if (line.commits.empty() || line.commits.front().parents().empty()) return line;
    const std::string fork = line.commits.front().parents(0);
    line.commits.emplace(line.commits.begin())->set_id(fork);
    return line;
  }

  absl::StatusOr<ProbeResult> Measure(Experiment::Aim aim, const CommitLine& line,
                                      const Segment& segment) {
    prober_.Suspect(RangeOf(line.commits, segment), segment.high - segment.low);
    return MeasureAfresh({aim, line.commits[segment.low].id(), line.commits[segment.high].id()},
                         state_, prober_);
  }

  bool IsWorthSearching(const ChangeSize& size) const {
    return size.estimate > 0 && size.estimate >= kLeastShareOfThreshold * request_.threshold;
  }

  absl::Status SearchWhole(CommitLine& line, const ChangeSize& size) {
    RETURN_IF_ERROR(Explore(line, {0, line.commits.size() - 1, size}));
    return ReportDrifts(line);
  }

  std::optional<Segment> TakeSuspect(const CommitLine& line, const Segment& segment) {
    for (auto suspect = suspects_.begin(); suspect != suspects_.end(); ++suspect) {
      for (size_t at = segment.low + 1; at <= segment.high; ++at) {
        if (line.commits[at].id() != *suspect) continue;
        suspects_.erase(suspect);
        return Segment{at - 1, at, segment.size};
      }
    }
    return std::nullopt;
  }

  // Only a direct test names a culprit. One that clears the likeliest commit counts as one more
  // observation, and the search goes on.
  absl::Status Explore(CommitLine& line, const Segment& segment) {
    if (!IsWorthSearching(segment.size)) {
      if (segment.size.estimate > request_.threshold / 5) line.small.push_back(segment);
      return absl::OkStatus();
    }
    Narrowing narrowing(line.commits, segment, state_, prober_);
    for (int cleared = 0;;) {
      const std::optional<Segment> suspect = TakeSuspect(line, segment);
      using Result = Narrowing::Result;
      ASSIGN_OR_RETURN(const Result result,
                       suspect ? Result{.segments = {*suspect}} : narrowing.Next());
      const Segment& likely = result.segments.front();
      if (result.kind == Result::Kind::kSeveral) {
        RETURN_IF_ERROR(Explore(line, likely));
        return Explore(line, result.segments.back());
      }
      if (result.kind == Result::Kind::kStopped) {
        AddChange(line, likely, {}, result.why.empty() ? "the series is too noisy" : result.why);
        return absl::OkStatus();
      }
      ASSIGN_OR_RETURN(const ProbeResult direct, Measure(Experiment::AIM_VERIFY, line, likely));
      if (!direct.measured()) {
        const bool can_widen =
            (direct.kind == ProbeResult::Kind::kUntestable && likely.high < segment.high) ||
            (direct.kind == ProbeResult::Kind::kUntestableBase && likely.low > segment.low);
        if (suspect || can_widen) continue;
        const Segment wider = narrowing.Suspected();
        AddChange(line, {std::min(wider.low, likely.low), std::max(wider.high, likely.high)},
                  direct, direct.why);
        return absl::OkStatus();
      }
      narrowing.Observe(likely, direct);
      if (direct.changed()) {
        RETURN_IF_ERROR(ReportCulprit(line, likely, direct));
        return LeavesEnoughToSearch(segment.size, direct.size) ? ExploreSides(line, segment, likely)
                                                               : absl::OkStatus();
      }
      if (suspect || ++cleared < kMostCleared) continue;
      const size_t found = found_.size();
      const size_t small = line.small.size();
      if (direct.size.low > 0) line.small.push_back({likely.low, likely.high, direct.size});
      RETURN_IF_ERROR(ExploreSides(line, segment, likely));
      if (found_.size() == found) KeepWholeUnlessPiecesAddUp(segment, small, line.small);
      return absl::OkStatus();
    }
  }

  // In noise, most pieces of a drift are too small to show by themselves.
  static void KeepWholeUnlessPiecesAddUp(const Segment& segment, size_t first,
                                         std::vector<Segment>& small) {
    double placed = 0;
    for (const Segment& piece : std::span(small).subspan(first)) placed += piece.size.estimate;
    if (placed >= kLeastShareOfThreshold * segment.size.estimate) return;
    small.resize(first);
    small.push_back(segment);
  }

  // True if what a culprit leaves of the whole would count, and is likely more than chance.
  bool LeavesEnoughToSearch(const ChangeSize& whole, const ChangeSize& own) const {
    const double left = whole.estimate - own.estimate;
    const double uncertainty = std::hypot(whole.estimate - whole.low, own.high - own.estimate);
    return IsWorthSearching({left}) && (left > uncertainty / 2 || !std::isfinite(uncertainty));
  }

  absl::Status ExploreSides(CommitLine& line, const Segment& segment, const Segment& inner) {
    for (Segment side : {Segment{segment.low, inner.low}, Segment{inner.high, segment.high}}) {
      if (side.low == side.high) continue;
      ASSIGN_OR_RETURN(const ProbeResult measurement, Measure(Experiment::AIM_SEARCH, line, side));
      side.size = measurement.size;
      if (!measurement.measured() && !found_.empty() && found_.back().change.reason().empty())
        found_.back().change.set_reason("the rest of the range may have more: " + measurement.why);
      // One that is too small to search may still be a piece of a drift.
      const bool is_sure_or_small = measurement.size.low > 0 || !IsWorthSearching(measurement.size);
      if (measurement.changed() || (measurement.measured() && is_sure_or_small))
        RETURN_IF_ERROR(Explore(line, side));
    }
    return absl::OkStatus();
  }

  // Small segments with no culprit between them are one drift, if they add up past the threshold.
  absl::Status ReportDrifts(CommitLine& line) {
    std::ranges::sort(line.small, {}, &Segment::low);
    std::set<std::string> culprits;
    for (const FoundChange& one : found_)
      culprits.insert({one.tested.last(), one.change.landing().last()});
    std::vector<Segment> drifts;
    for (const Segment& segment : line.small) {
      const auto is_culprit = [&](const v1::Revision& one) { return culprits.contains(one.id()); };
      bool starts_drift = drifts.empty();
      if (!starts_drift) {
        const size_t from = std::min(drifts.back().high, segment.low);
        const std::span between = std::span(line.commits).subspan(from + 1, segment.low - from);
        starts_drift = std::ranges::any_of(between, is_culprit);
      }
      if (starts_drift) drifts.push_back({segment.low, segment.high});
      drifts.back().high = segment.high;
      drifts.back().size.estimate += segment.size.estimate;
    }
    for (const Segment& drift : drifts) {
      if (drift.high - drift.low < 2 || !IsWorthSearching(drift.size)) continue;
      ASSIGN_OR_RETURN(const ProbeResult measurement, Measure(Experiment::AIM_VERIFY, line, drift));
      if (!measurement.changed()) continue;
      AddChange(line, drift, measurement,
                "it is a drift, spread over several commits, none of them past the threshold")
          .set_drift(true);
    }
    return absl::OkStatus();
  }

  // Reports a segment whose direct test showed the change. A merge or a roll is searched within
  // first.
  absl::Status ReportCulprit(const CommitLine& line, const Segment& segment,
                             const ProbeResult& direct) {
    const v1::Revision& commit = line.commits[segment.high];
    if (segment.high - segment.low > 1) {
      AddChange(line, segment, direct,
                output::CountText(segment.high - segment.low - 1, "commit") +
                    " in it failed to build or run");
      return absl::OkStatus();
    }
    if (commit.parents().empty() || commit.parents(0) != line.commits[segment.low].id()) {
      AddChange(line, segment, direct, "the good revision is not on the bad one's own line");
      return absl::OkStatus();
    }
    const size_t earlier = found_.size();
    std::string reason;
    bool brings_commits = commit.parents_size() == 1;
    for (int parent = 1; parent < commit.parents_size(); ++parent) {
      ASSIGN_OR_RETURN(CommitLine branch, BranchOf(line, segment, parent));
      if (branch.commits.size() < 2) continue;
      brings_commits = true;
      ASSIGN_OR_RETURN(const ProbeResult measurement,
                       Measure(Experiment::AIM_SEARCH, branch, {0, branch.commits.size() - 1}));
      if (measurement.measured()) RETURN_IF_ERROR(SearchWhole(branch, measurement.size));
      reason = measurement.measured()
                   ? "it is a merge, and no commit of its branch does this alone"
                   : "it is a merge, whose branch was not tested: " + measurement.why;
    }
    if (found_.size() == earlier && line.roll == nullptr && line.rolls.contains(commit.id())) {
      RETURN_IF_ERROR(SearchSubmodule(line, segment, direct));
      if (reason.empty()) reason = "it moves a submodule, in which no one commit could be blamed";
    }
    // A branch that merges the main line takes over changes that the main line had already.
    if (found_.size() > earlier || (!brings_commits && line.landing)) return absl::OkStatus();
    v1::Change& change = AddChange(line, segment, direct, reason);
    if (!change.has_culprit()) *change.mutable_culprit() = RealCommit(line, segment.high);
    return absl::OkStatus();
  }

  absl::StatusOr<CommitLine> BranchOf(const CommitLine& line, const Segment& merge, int parent) {
    const v1::Revision& commit = line.commits[merge.high];
    std::vector<std::string> known = line.known;
    known.push_back(commit.parents(0));
    ASSIGN_OR_RETURN(CommitLine branch, CommitLineTo(commit.parents(parent), std::move(known)));
    branch.landing = line.landing.value_or(RangeOf(line.commits, merge));
    branch.merge = RealCommit(line, merge.high);
    branch.roll = line.roll;
    // The branch left the submodule's line before the roll's start, and starts there.
    while (branch.roll != nullptr && branch.commits.size() > 1 && !branch.IsInSubmodule(1))
      branch.commits.erase(branch.commits.begin());
    return branch;
  }

  absl::Status SearchSubmodule(const CommitLine& line, const Segment& segment,
                               const ProbeResult& direct) {
    const v1::Revision& commit = line.commits[segment.high];
    ASSIGN_OR_RETURN(const v1::Unrolled unrolled, prober_.Unroll(commit.id()));
    if (unrolled.last().empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(CommitLine steps, CommitLineTo(unrolled.last(), {commit.parents(0)}));
    if (steps.commits.size() < 2) return absl::OkStatus();
    steps.landing = line.landing.value_or(RangeOf(line.commits, segment));
    steps.merge = line.merge;
    steps.roll = std::make_shared<SubmoduleRoll>(commit, unrolled);
    state_.programs[unrolled.last()] = direct.programs[1];
    return SearchWhole(steps, direct.size);
  }

  // In a roll's steps, what is not the submodule's doing is the roll's.
  static const v1::Revision& RealCommit(const CommitLine& line, size_t at) {
    if (line.roll == nullptr) return line.commits[at];
    return line.IsInSubmodule(at) ? line.roll->unrolled.steps().at(line.commits[at].id()).commit()
                                  : line.roll->commit;
  }

  v1::Change& AddChange(const CommitLine& line, const Segment& segment,
                        const ProbeResult& measurement, const std::string& reason) {
    FoundChange& found = found_.emplace_back(
        FoundChange{.tested = RangeOf(line.commits, segment), .measurement = measurement});
    v1::Change& change = found.change;
    v1::Range& range = *change.mutable_range();
    range = found.tested;
    *change.mutable_landing() = line.landing.value_or(range);
    if (line.merge) *change.mutable_merge() = *line.merge;
    change.set_reason(reason);
    if (const auto ratio = measurement.measured() ? measurement.ratio : request_.whole.ratio)
      change.set_ratio(*ratio);
    if (line.roll == nullptr) return change;

    const bool inside = line.IsInSubmodule(segment.low + 1) && line.IsInSubmodule(segment.high);
    const v1::Revision& first = inside ? RealCommit(line, segment.low + 1) : line.roll->commit;
    range.set_base(first.parents().empty() ? "" : first.parents(0));
    range.set_first(first.id());
    range.set_last(inside ? RealCommit(line, segment.high).id() : first.id());
    if (inside) {
      change.set_submodule(line.roll->unrolled.steps().at(found.tested.last()).path());
      *change.mutable_roll() = line.roll->commit;
    } else {
      // The roll has had a direct test of its own.
      *change.mutable_culprit() = first;
    }
    return change;
  }

  const BisectRequest& request_;
  Prober& prober_;
  std::vector<std::string> suspects_;  // Those that are yet to be tested.
  SearchState state_;
  std::vector<FoundChange> found_;
};

}  // namespace

absl::StatusOr<std::vector<FoundChange>> Bisect(const BisectRequest& request, Prober& prober) {
  return Bisection(request, prober).Run();
}

}  // namespace perflab::analyzer
