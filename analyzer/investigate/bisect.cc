#include "analyzer/investigate/bisect.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include "absl/strings/str_cat.h"
#include "analyzer/investigate/narrowing.h"
#include "common/output/quantity.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

using v1::Experiment;

// A part must fall clearly under the threshold before it is given up, as its size is an estimate.
constexpr double kLeastShareOfThreshold = 0.75;
// Neither is 0: a build may ask git for its commit, and a benchmark may read a document.
constexpr double kPriorOfEmptyCommit = 1e-6;
constexpr double kPriorOfDocuments = 1e-3;
constexpr int kMostCleared = 2;

struct Roll {
  v1::Revision commit;
  v1::Unrolled unrolled;
};

// A first-parent line, from the last commit that is known to be good.
struct Path {
  bool IsInSubmodule(size_t at) const {
    return roll != nullptr && roll->unrolled.steps().contains(commits[at].id());
  }

  std::vector<v1::Revision> commits;
  std::set<std::string> rolls;       // Those of them that move a submodule.
  std::vector<std::string> known;    // Their ancestors were there before this line was merged.
  std::optional<v1::Range> landing;  // For a merged branch, or a roll in steps.
  std::optional<v1::Revision> merge;
  std::shared_ptr<const Roll> roll;
  std::vector<Part> small;  // Each has some of the change, but less than the threshold.
};

class Bisection {
 public:
  Bisection(const Search& search, Prober& prober)
      : search_(search),
        prober_(prober),
        suspects_(search.suspects),
        knowledge_{.least = search.least,
                   .spread = RobustSpread(search.whole.rounds),
                   .rounds_step = search.rounds_step,
                   .rounds_per_build = search.rounds_per_build,
                   .programs = {{search.good, search.whole.programs[0]},
                                {search.bad, search.whole.programs[1]}}} {}

  absl::StatusOr<std::vector<Found>> Run() {
    ASSIGN_OR_RETURN(knowledge_.stored_levels, prober_.StoredLevels());
    ASSIGN_OR_RETURN(Path path, PathTo(search_.bad, {search_.good}));
    path.known.clear();
    const bool has_commits = !path.commits.empty();
    if (!has_commits) path.commits.emplace_back().set_id(search_.bad);
    if (!has_commits || path.commits.front().id() != search_.good)
      path.commits.emplace(path.commits.begin())->set_id(search_.good);
    if (has_commits) RETURN_IF_ERROR(SearchWhole(path, search_.whole.size));
    if (found_.empty()) {
      Report(path, {0, path.commits.size() - 1}, search_.whole,
             has_commits ? kNotBorneOut : "the lab has no commits between them");
    }
    return found_;
  }

 private:
  // With the parent of its oldest commit first.
  absl::StatusOr<Path> PathTo(const std::string& last, std::vector<std::string> known) {
    ASSIGN_OR_RETURN(const v1::Commits line, prober_.LineTo(last, known));
    for (const std::string& id : line.empty()) knowledge_.priors[id] = kPriorOfEmptyCommit;
    for (const std::string& id : line.documents()) knowledge_.priors[id] = kPriorOfDocuments;
    Path path{.commits = {line.commits().begin(), line.commits().end()},
              .rolls = {line.rolls().begin(), line.rolls().end()},
              .known = std::move(known)};
    if (path.commits.empty() || path.commits.front().parents().empty()) return path;
    const std::string fork = path.commits.front().parents(0);
    path.commits.emplace(path.commits.begin())->set_id(fork);
    return path;
  }

  absl::StatusOr<Shown> Ask(Experiment::Aim aim, const Path& path, const Part& part) {
    prober_.Suspect(RangeOf(path.commits, part), part.high - part.low);
    return AskAfresh({aim, path.commits[part.low].id(), path.commits[part.high].id()}, knowledge_,
                     prober_);
  }

  bool IsWorthSearching(const Size& size) const {
    return size.estimate > 0 && size.estimate >= kLeastShareOfThreshold * search_.least;
  }

  absl::Status SearchWhole(Path& path, const Size& size) {
    RETURN_IF_ERROR(Explore(path, {0, path.commits.size() - 1, size}));
    return ReportDrifts(path);
  }

  std::optional<Part> TakeSuspect(const Path& path, const Part& part) {
    for (auto suspect = suspects_.begin(); suspect != suspects_.end(); ++suspect) {
      for (size_t at = part.low + 1; at <= part.high; ++at) {
        if (path.commits[at].id() != *suspect) continue;
        suspects_.erase(suspect);
        return Part{at - 1, at, part.size};
      }
    }
    return std::nullopt;
  }

  // Only a direct test names a culprit. One that clears the likeliest commit counts as one more
  // observation, and the search goes on.
  absl::Status Explore(Path& path, const Part& part) {
    if (!IsWorthSearching(part.size)) {
      if (part.size.estimate > search_.least / 5) path.small.push_back(part);
      return absl::OkStatus();
    }
    Narrowing narrowing(path.commits, part, knowledge_, prober_);
    for (int cleared = 0;;) {
      const std::optional<Part> suspect = TakeSuspect(path, part);
      using Result = Narrowing::Result;
      ASSIGN_OR_RETURN(const Result result,
                       suspect ? Result{.parts = {*suspect}} : narrowing.Next());
      const Part& likely = result.parts.front();
      if (result.kind == Result::Kind::kSeveral) {
        RETURN_IF_ERROR(Explore(path, likely));
        return Explore(path, result.parts.back());
      }
      if (result.kind == Result::Kind::kStopped) {
        Report(path, likely, {}, result.why.empty() ? "the series is too noisy" : result.why);
        return absl::OkStatus();
      }
      ASSIGN_OR_RETURN(const Shown direct, Ask(Experiment::AIM_VERIFY, path, likely));
      if (!direct.measured()) {
        if (suspect || (direct.kind == Shown::Kind::kUntestable && likely.high < part.high) ||
            (direct.kind == Shown::Kind::kUntestableBase && likely.low > part.low))
          continue;
        const Part wider = narrowing.Suspected();
        Report(path, {std::min(wider.low, likely.low), std::max(wider.high, likely.high)}, direct,
               direct.why);
        return absl::OkStatus();
      }
      narrowing.Observe(likely, direct);
      if (direct.changed()) {
        RETURN_IF_ERROR(Conclude(path, likely, direct));
        return LeavesMuch(part.size, direct.size) ? ExploreSides(path, part, likely)
                                                  : absl::OkStatus();
      }
      if (suspect || ++cleared < kMostCleared) continue;
      const size_t found = found_.size();
      const size_t small = path.small.size();
      if (direct.size.low > 0) path.small.push_back({likely.low, likely.high, direct.size});
      RETURN_IF_ERROR(ExploreSides(path, part, likely));
      if (found_.size() == found) KeepWholeUnlessPlaced(part, small, path.small);
      return absl::OkStatus();
    }
  }

  // In noise, most pieces of a drift are too small to show by themselves.
  static void KeepWholeUnlessPlaced(const Part& part, size_t first, std::vector<Part>& small) {
    double placed = 0;
    for (const Part& piece : std::span(small).subspan(first)) placed += piece.size.estimate;
    if (placed >= kLeastShareOfThreshold * part.size.estimate) return;
    small.resize(first);
    small.push_back(part);
  }

  // True if what a culprit leaves of the whole would count, and is likely more than chance.
  bool LeavesMuch(const Size& whole, const Size& own) const {
    const double left = whole.estimate - own.estimate;
    const double blur = std::hypot(whole.estimate - whole.low, own.high - own.estimate);
    return IsWorthSearching({left}) && (left > blur / 2 || !std::isfinite(blur));
  }

  absl::Status ExploreSides(Path& path, const Part& part, const Part& inner) {
    for (Part side : {Part{part.low, inner.low}, Part{inner.high, part.high}}) {
      if (side.low == side.high) continue;
      ASSIGN_OR_RETURN(const Shown shown, Ask(Experiment::AIM_SEARCH, path, side));
      side.size = shown.size;
      if (!shown.measured() && !found_.empty() && found_.back().change.reason().empty())
        found_.back().change.set_reason("the rest of the range may have more: " + shown.why);
      if (shown.changed() ||
          (shown.measured() && (shown.size.low > 0 || !IsWorthSearching(shown.size))))
        RETURN_IF_ERROR(Explore(path, side));
    }
    return absl::OkStatus();
  }

  // Small parts with no culprit between them are one drift, if they add up past the threshold.
  absl::Status ReportDrifts(Path& path) {
    std::ranges::sort(path.small, {}, &Part::low);
    std::set<std::string> taken;
    for (const Found& one : found_) taken.insert({one.tested.last(), one.change.landing().last()});
    std::vector<Part> drifts;
    for (const Part& part : path.small) {
      const auto is_taken = [&](const v1::Revision& one) { return taken.contains(one.id()); };
      const size_t from = drifts.empty() ? 0 : std::min(drifts.back().high, part.low);
      if (drifts.empty() ||
          std::ranges::any_of(std::span(path.commits).subspan(from + 1, part.low - from), is_taken))
        drifts.push_back({part.low, part.high});
      drifts.back().high = part.high;
      drifts.back().size.estimate += part.size.estimate;
    }
    for (const Part& drift : drifts) {
      if (drift.high - drift.low < 2 || !IsWorthSearching(drift.size)) continue;
      ASSIGN_OR_RETURN(const Shown shown, Ask(Experiment::AIM_VERIFY, path, drift));
      if (!shown.changed()) continue;
      Report(path, drift, shown,
             "it is a drift, spread over several commits, none of them past the threshold")
          .set_drift(true);
    }
    return absl::OkStatus();
  }

  absl::Status Conclude(const Path& path, const Part& part, const Shown& direct) {
    const v1::Revision& commit = path.commits[part.high];
    if (part.high - part.low > 1) {
      Report(path, part, direct,
             output::CountText(part.high - part.low - 1, "commit") + " in it failed to build or run");
      return absl::OkStatus();
    }
    if (commit.parents().empty() || commit.parents(0) != path.commits[part.low].id()) {
      Report(path, part, direct, "the good revision is not on the bad one's own line");
      return absl::OkStatus();
    }
    const size_t earlier = found_.size();
    std::string reason;
    bool brings_commits = commit.parents_size() == 1;
    for (int parent = 1; parent < commit.parents_size(); ++parent) {
      ASSIGN_OR_RETURN(Path branch, BranchOf(path, part, parent));
      if (branch.commits.size() < 2) continue;
      brings_commits = true;
      ASSIGN_OR_RETURN(const Shown shown,
                       Ask(Experiment::AIM_SEARCH, branch, {0, branch.commits.size() - 1}));
      if (shown.measured()) RETURN_IF_ERROR(SearchWhole(branch, shown.size));
      reason = shown.measured() ? "it is a merge, and no commit of its branch does this alone"
                                : "it is a merge, whose branch was not tested: " + shown.why;
    }
    if (found_.size() == earlier && path.roll == nullptr && path.rolls.contains(commit.id())) {
      RETURN_IF_ERROR(FollowRoll(path, part, direct));
      if (reason.empty()) reason = "it moves a submodule, in which no one commit could be blamed";
    }
    // A branch that merges the main line takes over changes that the main line had already.
    if (found_.size() > earlier || (!brings_commits && path.landing)) return absl::OkStatus();
    v1::Change& change = Report(path, part, direct, reason);
    if (!change.has_culprit()) *change.mutable_culprit() = RealCommit(path, part.high);
    return absl::OkStatus();
  }

  absl::StatusOr<Path> BranchOf(const Path& path, const Part& merge, int parent) {
    const v1::Revision& commit = path.commits[merge.high];
    std::vector<std::string> known = path.known;
    known.push_back(commit.parents(0));
    ASSIGN_OR_RETURN(Path branch, PathTo(commit.parents(parent), std::move(known)));
    branch.landing = path.landing.value_or(RangeOf(path.commits, merge));
    branch.merge = RealCommit(path, merge.high);
    branch.roll = path.roll;
    // The branch left the submodule's line before the roll's start, and starts there.
    while (branch.roll != nullptr && branch.commits.size() > 1 && !branch.IsInSubmodule(1))
      branch.commits.erase(branch.commits.begin());
    return branch;
  }

  absl::Status FollowRoll(const Path& path, const Part& part, const Shown& direct) {
    const v1::Revision& commit = path.commits[part.high];
    ASSIGN_OR_RETURN(const v1::Unrolled unrolled, prober_.Unroll(commit.id()));
    if (unrolled.last().empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(Path steps, PathTo(unrolled.last(), {commit.parents(0)}));
    if (steps.commits.size() < 2) return absl::OkStatus();
    steps.landing = path.landing.value_or(RangeOf(path.commits, part));
    steps.merge = path.merge;
    steps.roll = std::make_shared<Roll>(commit, unrolled);
    knowledge_.programs[unrolled.last()] = direct.programs[1];
    return SearchWhole(steps, direct.size);
  }

  // In a roll's steps, what is not the submodule's doing is the roll's.
  static const v1::Revision& RealCommit(const Path& path, size_t at) {
    if (path.roll == nullptr) return path.commits[at];
    return path.IsInSubmodule(at) ? path.roll->unrolled.steps().at(path.commits[at].id()).commit()
                                  : path.roll->commit;
  }

  v1::Change& Report(const Path& path, const Part& part, const Shown& shown,
                     const std::string& reason) {
    Found& found =
        found_.emplace_back(Found{.tested = RangeOf(path.commits, part), .shown = shown});
    v1::Change& change = found.change;
    v1::Range& range = *change.mutable_range() = found.tested;
    *change.mutable_landing() = path.landing.value_or(range);
    if (path.merge) *change.mutable_merge() = *path.merge;
    change.set_reason(reason);
    if (const auto ratio = shown.measured() ? shown.ratio : search_.whole.ratio)
      change.set_ratio(*ratio);
    if (path.roll == nullptr) return change;

    const bool inside = path.IsInSubmodule(part.low + 1) && path.IsInSubmodule(part.high);
    const v1::Revision& first = inside ? RealCommit(path, part.low + 1) : path.roll->commit;
    range.set_base(first.parents().empty() ? "" : first.parents(0));
    range.set_first(first.id());
    range.set_last(inside ? RealCommit(path, part.high).id() : first.id());
    if (inside) {
      change.set_submodule(path.roll->unrolled.steps().at(found.tested.last()).path());
      *change.mutable_roll() = path.roll->commit;
    } else {
      // The roll has had a direct test of its own.
      *change.mutable_culprit() = first;
    }
    return change;
  }

  const Search& search_;
  Prober& prober_;
  std::vector<std::string> suspects_;  // Those that are yet to be tested.
  Knowledge knowledge_;
  std::vector<Found> found_;
};

}  // namespace

absl::StatusOr<std::vector<Found>> Bisect(const Search& search, Prober& prober) {
  return Bisection(search, prober).Run();
}

}  // namespace perflab::analyzer
