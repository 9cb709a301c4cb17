#include "analyzer/investigate/bisect.h"

#include <algorithm>
#include <set>
#include "absl/strings/str_cat.h"
#include "common/output/quantity.h"
#include "common/results/alerts.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

using v1::Experiment;

// A part must fall clearly under the threshold before it is given up, as its size is an estimate.
constexpr double kLeastShareOfThreshold = 0.75;

// A first-parent line, from the last commit that is known to be good.
struct Path {
  std::vector<v1::Revision> commits;
  std::vector<std::string> known;    // Their ancestors were there before this line was merged.
  std::optional<v1::Range> landing;  // For a merged branch.
};

// The commits after `low`, up to `high`, and what they are thought to change.
struct Part {
  size_t low = 0;
  size_t high = 0;
  double size = 0;
  std::string reason;  // Why it was not narrowed further.
};

class Bisection {
 public:
  Bisection(const Search& search, Prober& prober)
      : search_(search), prober_(prober), suspects_(search.suspects) {}

  absl::StatusOr<std::vector<v1::Change>> Run() {
    ASSIGN_OR_RETURN(Path path, PathTo(search_.bad, {search_.good}));
    path.known.clear();
    const bool has_commits = !path.commits.empty();
    if (!has_commits) path.commits.emplace_back().set_id(search_.bad);
    if (!has_commits || path.commits.front().id() != search_.good)
      path.commits.emplace(path.commits.begin())->set_id(search_.good);
    Part whole{0, path.commits.size() - 1, search_.whole.size.estimate};
    whole.reason = "the lab has no commits between them";
    if (has_commits) {
      ASSIGN_OR_RETURN(const bool found, Explore(path, whole));
      if (found) return changes_;
      whole.reason = "further comparisons did not bear the change out";
    }
    Report(path, whole, search_.whole);
    return changes_;
  }

 private:
  // With the parent of its oldest commit first.
  absl::StatusOr<Path> PathTo(const std::string& last, std::vector<std::string> known) {
    Path path;
    ASSIGN_OR_RETURN(path.commits, prober_.LineTo(last, known));
    path.known = std::move(known);
    if (path.commits.empty() || path.commits.front().parents().empty()) return path;
    const std::string fork = path.commits.front().parents(0);
    path.commits.emplace(path.commits.begin())->set_id(fork);
    return path;
  }

  absl::StatusOr<Shown> Ask(Experiment::Aim aim, const Path& path, const Part& part,
                            int repeat = 0) {
    prober_.Suspect(RangeOf(path, part), part.high - part.low);
    return prober_.Ask(
        {aim, path.commits[part.low].id(), path.commits[part.high].id(), std::nullopt, repeat});
  }

  bool IsWorthSearching(const Shown& shown) const {
    return shown.changed() || (shown.measured() && shown.size.estimate > search_.least);
  }

  // The middle of the longest stretch in which no commit is known to be untestable.
  std::optional<size_t> Middle(const Path& path, const Part& part) const {
    std::optional<size_t> middle;
    size_t longest = 1;
    for (size_t from = part.low, to = from + 1; to <= part.high; ++to) {
      if (to < part.high && !untestable_.contains(path.commits[to].id())) continue;
      if (to - from > longest) {
        longest = to - from;
        middle = from + longest / 2;
      }
      from = to;
    }
    return middle;
  }

  // Follows whichever half has more of the change.
  absl::StatusOr<Part> Narrow(const Path& path, Part part) {
    part.reason.clear();
    while (const std::optional<size_t> middle = Middle(path, part)) {
      const std::string& commit = path.commits[*middle].id();
      prober_.Suspect(RangeOf(path, part), part.high - part.low);
      ASSIGN_OR_RETURN(
          const Shown shown,
          prober_.Ask({Experiment::AIM_NARROW, path.commits[part.low].id(), commit, part.size}));
      if (shown.kind == Shown::Kind::kUntestable) {
        untestable_.insert(commit);
        continue;
      }
      const Size& first = shown.size;
      const bool in_first = first.estimate > part.size / 2;
      // Noise would add up over the steps, so the size stands unless the interval rules it out.
      const double expected = in_first ? part.size : 0;
      const double measured =
          first.low <= expected && expected <= first.high ? expected : first.estimate;
      const double size = in_first ? measured : part.size - measured;
      if (!shown.measured() || size < kLeastShareOfThreshold * search_.least) {
        part.reason = shown.measured() ? kSpreadOut : shown.why;
        return part;
      }
      (in_first ? part.high : part.low) = *middle;
      part.size = size;
    }
    if (part.high - part.low > 1)
      part.reason =
          output::Count(part.high - part.low - 1, "commit") + " in it failed to build or run";
    return part;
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

  // True if it found what changed. A wrong step while narrowing ends in a commit that its direct
  // test clears, and the search of what lies on either side then makes up for it.
  absl::StatusOr<bool> Explore(const Path& path, const Part& part) {
    const std::optional<Part> suspect = TakeSuspect(path, part);
    ASSIGN_OR_RETURN(Part narrow, suspect ? *suspect : Narrow(path, part));
    ASSIGN_OR_RETURN(Shown direct, Ask(Experiment::AIM_VERIFY, path, narrow));
    if (!direct.measured()) {
      if (suspect) return Explore(path, part);
      narrow.reason = direct.why;
      Report(path, narrow, direct);
      return true;
    }
    if (direct.changed()) RETURN_IF_ERROR(Conclude(path, narrow, direct));
    bool found = direct.changed();
    for (Part side : {Part{part.low, narrow.low}, Part{narrow.high, part.high}}) {
      if (side.low == side.high) continue;
      ASSIGN_OR_RETURN(const Shown shown, Ask(Experiment::AIM_SEARCH, path, side));
      side.size = shown.size.estimate;
      if (!shown.measured() && !changes_.empty() && changes_.back().reason().empty())
        changes_.back().set_reason("the rest of the range may have more: " + shown.why);
      if (!IsWorthSearching(shown)) continue;
      ASSIGN_OR_RETURN(const bool more, Explore(path, side));
      found = found || more;
    }
    if (found) return true;

    ASSIGN_OR_RETURN(direct, Ask(Experiment::AIM_VERIFY, path, narrow, 1));
    if (direct.changed()) {
      RETURN_IF_ERROR(Conclude(path, narrow, direct));
      return true;
    }
    if (narrow.low == part.low && narrow.high == part.high) return false;
    ASSIGN_OR_RETURN(const Shown again, Ask(Experiment::AIM_SEARCH, path, part, 1));
    if (again.kind == Shown::Kind::kUnchanged) return false;
    Report(path, {part.low, part.high, 0, again.measured() ? kSpreadOut : again.why}, again);
    return true;
  }

  absl::Status Conclude(const Path& path, Part part, const Shown& direct) {
    const v1::Revision& commit = path.commits[part.high];
    if (commit.parents().empty() || commit.parents(0) != path.commits[part.low].id()) {
      if (part.reason.empty()) part.reason = "the good revision is not on the bad one's own line";
      Report(path, part, direct);
      return absl::OkStatus();
    }
    const size_t earlier = changes_.size();
    bool brings_commits = commit.parents_size() == 1;
    for (int parent = 1; parent < commit.parents_size(); ++parent) {
      std::vector<std::string> known = path.known;
      known.push_back(commit.parents(0));
      ASSIGN_OR_RETURN(Path branch, PathTo(commit.parents(parent), std::move(known)));
      if (branch.commits.size() < 2) continue;
      brings_commits = true;
      branch.landing = path.landing.value_or(RangeOf(path, part));
      Part all{0, branch.commits.size() - 1};
      ASSIGN_OR_RETURN(const Shown shown, Ask(Experiment::AIM_SEARCH, branch, all));
      all.size = shown.size.estimate;
      if (IsWorthSearching(shown)) RETURN_IF_ERROR(Explore(branch, all).status());
      part.reason = shown.measured() ? "it is a merge, and no commit of its branch does this alone"
                                     : "it is a merge, whose branch was not tested: " + shown.why;
    }
    // A branch that merges the main line takes over changes that the main line had already.
    if (changes_.size() == earlier && (brings_commits || !path.landing))
      *Report(path, part, direct).mutable_culprit() = commit;
    return absl::OkStatus();
  }

  static v1::Range RangeOf(const Path& path, const Part& part) {
    v1::Range range;
    range.set_base(path.commits[part.low].id());
    range.set_first(path.commits[part.low + 1].id());
    range.set_last(path.commits[part.high].id());
    return range;
  }

  v1::Change& Report(const Path& path, const Part& part, const Shown& shown) {
    v1::Change& change = changes_.emplace_back();
    *change.mutable_range() = RangeOf(path, part);
    *change.mutable_landing() = path.landing.value_or(change.range());
    change.set_reason(part.reason);
    if (const auto ratio = shown.measured() ? shown.ratio : search_.whole.ratio)
      change.set_ratio(*ratio);
    return change;
  }

  static constexpr const char* kSpreadOut =
      "it is spread over several commits, none of them past the threshold";

  const Search& search_;
  Prober& prober_;
  std::vector<std::string> suspects_;  // Those that are yet to be tested.
  std::set<std::string> untestable_;
  std::vector<v1::Change> changes_;
};

}  // namespace

absl::StatusOr<std::vector<v1::Change>> Bisect(const Search& search, Prober& prober) {
  return Bisection(search, prober).Run();
}

}  // namespace perflab::analyzer
