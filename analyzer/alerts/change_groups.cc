#include "analyzer/alerts/change_groups.h"

#include <cmath>
#include <map>
#include <tuple>

namespace perflab::analyzer {
namespace {

// Changes share a cause if joining their locations costs less than this, in nats. A larger group
// tolerates more.
constexpr double kJoiningCost = 5;
constexpr double kPositionsNearby = 3;
// The last points may be a spike, which only agreement between machines can rule out.
constexpr double kMostEvidenceIfTooRecent = 5;

double ToleranceOf(const ChangeGroup& target) {
  return kJoiningCost + std::log(static_cast<double>(target.members.size()));
}

void MergeInto(ChangeGroup& target, const ChangeGroup& group) {
  target.members.insert(target.members.end(), group.members.begin(), group.members.end());
  target.location.Join(group.location);
  target.platforms.insert(group.platforms.begin(), group.platforms.end());
  target.sure_platforms.insert(group.sure_platforms.begin(), group.sure_platforms.end());
}

bool IsAlike(const ChangeGroup& one, const ChangeGroup& other) {
  return one.first().worse == other.first().worse && one.first().creep == other.first().creep;
}

// Merges `group` into the cheapest of the `targets` for which `may_join(target, cost)`. False if
// there is none.
template <typename MayJoin>
bool JoinBest(std::span<ChangeGroup> targets, const ChangeGroup& group, const MayJoin& may_join) {
  ChangeGroup* best = nullptr;
  double least = HUGE_VAL;
  for (ChangeGroup& target : targets) {
    if (!IsAlike(target, group) || !target.location.extent().Overlaps(group.location.extent()))
      continue;
    const double cost = target.location.CostOfJoining(group.location);
    if (cost - ToleranceOf(target) >= least || !may_join(target, cost)) continue;
    least = cost - ToleranceOf(target);
    best = &target;
  }
  if (best != nullptr) MergeInto(*best, group);
  return best != nullptr;
}

// A group for each change in each benchmark, over its metrics and platforms.
std::vector<ChangeGroup> GroupByBenchmark(const BranchHistory& history,
                                          std::span<const SeriesChange> changes) {
  std::map<absl::string_view, std::vector<const SeriesChange*>> by_benchmark;
  for (const SeriesChange& change : changes)
    by_benchmark[history.SubjectOf(change.series).benchmark()].push_back(&change);
  std::vector<ChangeGroup> groups;
  for (auto& [benchmark, own] : by_benchmark) {
    std::ranges::stable_sort(own, std::greater<>(), &SeriesChange::evidence);
    const size_t first = groups.size();
    for (const SeriesChange* change : own) {
      ChangeGroup group{.members = {change},
                        .location = change->location,
                        .platforms = {history.series()[change->series].platform}};
      const auto may_join = [&](const ChangeGroup& target, double cost) {
        return cost < ToleranceOf(target) &&
               std::ranges::count(target.members, change->series, &SeriesChange::series) == 0;
      };
      if (!JoinBest(std::span(groups).subspan(first), group, may_join))
        groups.push_back(std::move(group));
    }
  }
  return groups;
}

std::set<absl::string_view> MachinesOf(const BranchHistory& history, const ChangeGroup& group) {
  std::set<absl::string_view> machines;
  for (const uint32_t platform : group.platforms)
    machines.insert(history.platforms()[platform].machine());
  return machines;
}

// What the project's machines do by themselves: changes on one machine that were faint or went away
// again. Where those are common, a new change has no more evidence than their rate allows, however
// clear its series makes it, until it is larger or has lasted longer than they.
class BackgroundChanges {
 public:
  BackgroundChanges(const BranchHistory& history, std::span<const ChangeGroup> groups,
                    size_t points)
      : points_(static_cast<double>(points)) {
    std::set<uint32_t> positions;
    for (const ChangeGroup& group : groups) {
      if (MachinesOf(history, group).size() > 1) continue;
      for (const SeriesChange* change : group.members) {
        if (change->too_recent || (change->clear && !change->undone && !change->undoes)) continue;
        entries_.push_back({change->size, change->length, change->location.Likely().last});
        positions.insert(entries_.back().position);
      }
    }
    if (positions.size() < kFewestPositions ||
        static_cast<double>(entries_.size()) < kLeastRate * points_)
      entries_.clear();
    std::ranges::sort(entries_, std::greater<>(), &Entry::size);
  }

  double EvidenceOf(const SeriesChange& change) const {
    const double own =
        change.too_recent ? std::min(change.evidence, kMostEvidenceIfTooRecent) : change.evidence;
    const uint32_t position = change.location.Likely().last;
    double alike = 0;
    for (const Entry& entry : entries_) {
      if (entry.size * kSizeMargin < change.size) break;
      if (entry.length * kLengthMargin >= change.length && entry.position != position) ++alike;
    }
    return alike == 0 ? own : std::min(own, std::log(points_ / alike));
  }

 private:
  struct Entry {
    double size;
    size_t length;
    uint32_t position;
  };

  static constexpr size_t kFewestPositions = 4;
  static constexpr double kLeastRate = 5e-4;  // For each point.
  static constexpr double kSizeMargin = 1.5;
  static constexpr size_t kLengthMargin = 3;

  double points_;
  std::vector<Entry> entries_;  // Largest first.
};

// A machine's series share its noise, so each machine counts once.
void SetEvidence(const BranchHistory& history, const BackgroundChanges& background, double needed,
                 ChangeGroup& group) {
  std::map<absl::string_view, double> by_machine;
  for (const SeriesChange* change : group.members) {
    const double evidence = background.EvidenceOf(*change);
    double& best = by_machine[history.PlatformOf(change->series).machine()];
    best = std::max(best, evidence);
    if (evidence >= needed) group.sure_platforms.insert(history.series()[change->series].platform);
  }
  // A correction for multiple comparisons: each machine after the first could have been any of
  // those that are left, at any position nearby.
  const auto all = static_cast<double>(
      std::max(history.SiblingsOf(group.first().series).size(), by_machine.size()));
  double counted = 0;
  for (const auto& [machine, evidence] : by_machine) {
    group.evidence += evidence;
    if (counted > 0) group.evidence -= std::log(kPositionsNearby * (all - counted) / (counted + 1));
    ++counted;
  }
}

size_t CountShared(const std::set<uint32_t>& one, const std::set<uint32_t>& other) {
  return std::ranges::count_if(one, [&](uint32_t platform) { return other.contains(platform); });
}

}  // namespace

double EvidenceNeeded(size_t series) {
  constexpr double kEvidencePerFactorOfE = 2;
  return detect::kEnoughEvidence +
         kEvidencePerFactorOfE * std::log(static_cast<double>(std::max<size_t>(series, 1)));
}

std::vector<ChangeGroup> GroupChanges(const BranchHistory& history,
                                      std::span<const SeriesChange> changes, double evidence_needed,
                                      size_t points) {
  std::vector<ChangeGroup> by_benchmark = GroupByBenchmark(history, changes);
  const BackgroundChanges background(history, by_benchmark, points);
  for (ChangeGroup& group : by_benchmark) SetEvidence(history, background, evidence_needed, group);
  std::ranges::stable_sort(by_benchmark, std::greater<>(), &ChangeGroup::evidence);

  std::vector<ChangeGroup> groups;
  size_t strong_groups = 0;
  for (ChangeGroup& group : by_benchmark) {
    const bool strong = group.evidence >= evidence_needed;
    const bool clear = std::ranges::any_of(group.members, &SeriesChange::clear);
    const auto may_join = [&](const ChangeGroup& target, double cost) {
      const size_t shared = CountShared(group.platforms, target.platforms);
      if (!strong) {
        return cost < kJoiningCost && (clear || shared > 1) &&
               2 * shared >= target.platforms.size();
      }
      // Other benchmarks on other platforms need more than an overlap to be the same change.
      return shared > 0 ? cost < ToleranceOf(target)
                        : target.location.Likely() == group.location.Likely();
    };
    if (JoinBest(std::span(groups).first(strong_groups), group, may_join)) continue;
    groups.push_back(std::move(group));
    if (strong) strong_groups = groups.size();
  }
  return groups;
}

}  // namespace perflab::analyzer
