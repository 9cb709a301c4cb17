#include "analyzer/alerts/change_groups.h"

#include <cmath>
#include <map>
#include <tuple>

namespace perflab::analyzer {
namespace {

// Shifts are one change if that costs their places less than this, and more for a larger group.
constexpr double kJoiningCost = 5;
constexpr double kPlacesNearby = 3;
// Spikes are common, and only agreement can make a case of them.
constexpr double kMostFreshEvidence = 5;

double ToleranceOf(const Group& host) {
  return kJoiningCost + std::log(static_cast<double>(host.members.size()));
}

void Absorb(Group& host, const Group& guest) {
  host.members.insert(host.members.end(), guest.members.begin(), guest.members.end());
  host.place.Join(guest.place);
  host.platforms.insert(guest.platforms.begin(), guest.platforms.end());
  host.sure_platforms.insert(guest.sure_platforms.begin(), guest.sure_platforms.end());
}

bool IsAlike(const Group& one, const Group& other) {
  return one.first().worse == other.first().worse && one.first().creep == other.first().creep;
}

// Puts `guest` into the host that takes it most cheaply, if `may_join(host, cost)` for any.
template <typename MayJoin>
bool JoinBest(std::span<Group> hosts, const Group& guest, const MayJoin& may_join) {
  Group* best = nullptr;
  double least = HUGE_VAL;
  for (Group& host : hosts) {
    if (!IsAlike(host, guest) || !host.place.reach().Overlaps(guest.place.reach())) continue;
    const double cost = host.place.CostOfJoining(guest.place);
    if (cost - ToleranceOf(host) >= least || !may_join(host, cost)) continue;
    least = cost - ToleranceOf(host);
    best = &host;
  }
  if (best != nullptr) Absorb(*best, guest);
  return best != nullptr;
}

// A group for each change in each benchmark, over its metrics and platforms.
std::vector<Group> GroupByBenchmark(const BranchHistory& results, std::span<const Shift> shifts) {
  std::map<absl::string_view, std::vector<const Shift*>> by_benchmark;
  for (const Shift& shift : shifts)
    by_benchmark[results.SubjectOf(shift.series).benchmark()].push_back(&shift);
  std::vector<Group> groups;
  for (auto& [benchmark, own] : by_benchmark) {
    std::ranges::stable_sort(own, std::greater<>(), &Shift::evidence);
    const size_t first = groups.size();
    for (const Shift* shift : own) {
      Group guest{{shift}, shift->place, 0, {results.series()[shift->series].platform}};
      const auto may_join = [&](const Group& host, double cost) {
        return cost < ToleranceOf(host) &&
               std::ranges::count(host.members, shift->series, &Shift::series) == 0;
      };
      if (!JoinBest(std::span(groups).subspan(first), guest, may_join))
        groups.push_back(std::move(guest));
    }
  }
  return groups;
}

std::set<absl::string_view> MachinesOf(const BranchHistory& results, const Group& group) {
  std::set<absl::string_view> machines;
  for (const uint32_t platform : group.platforms)
    machines.insert(results.platforms()[platform].machine());
  return machines;
}

// What the project's machines do by themselves: shifts of one machine that were faint or went away
// again. Where those are common, one more like them is no news, however clear its series makes it,
// until it has outgrown or outlasted them.
class Wandering {
 public:
  Wandering(const BranchHistory& results, std::span<const Group> groups, size_t points)
      : points_(static_cast<double>(points)) {
    std::set<uint32_t> places;
    for (const Group& group : groups) {
      if (MachinesOf(results, group).size() > 1) continue;
      for (const Shift* shift : group.members) {
        if (shift->fresh || (shift->clear && !shift->undone && !shift->undoes)) continue;
        wanders_.push_back({shift->size, shift->length, shift->place.Likely().last});
        places.insert(wanders_.back().place);
      }
    }
    if (places.size() < kFewestPlaces ||
        static_cast<double>(wanders_.size()) < kLeastRate * points_)
      wanders_.clear();
    std::ranges::sort(wanders_, std::greater<>(), &Wander::size);
  }

  double EvidenceOf(const Shift& shift) const {
    const double own = shift.fresh ? std::min(shift.evidence, kMostFreshEvidence) : shift.evidence;
    const uint32_t place = shift.place.Likely().last;
    double alike = 0;
    for (const Wander& wander : wanders_) {
      if (wander.size * kSizeMargin < shift.size) break;
      alike += wander.length * kLengthMargin >= shift.length && wander.place != place ? 1 : 0;
    }
    return alike == 0 ? own : std::min(own, std::log(points_ / alike));
  }

 private:
  struct Wander {
    double size;
    size_t length;
    uint32_t place;
  };

  static constexpr size_t kFewestPlaces = 4;
  static constexpr double kLeastRate = 5e-4;  // For each point.
  static constexpr double kSizeMargin = 1.5;
  static constexpr size_t kLengthMargin = 3;

  double points_;
  std::vector<Wander> wanders_;  // Largest first.
};

// A machine's series share its noise, so each machine counts once.
void Weigh(const BranchHistory& results, const Wandering& wandering, double needed, Group& group) {
  std::map<absl::string_view, double> by_machine;
  for (const Shift* shift : group.members) {
    const double evidence = wandering.EvidenceOf(*shift);
    double& best = by_machine[results.PlatformOf(shift->series).machine()];
    best = std::max(best, evidence);
    if (evidence >= needed) group.sure_platforms.insert(results.series()[shift->series].platform);
  }
  // Each machine after the first could have been any of those that are left, at any place nearby.
  const auto all = static_cast<double>(
      std::max(results.SiblingsOf(group.first().series).size(), by_machine.size()));
  double counted = 0;
  for (const auto& [machine, evidence] : by_machine) {
    group.evidence += evidence;
    if (counted > 0) group.evidence -= std::log(kPlacesNearby * (all - counted) / (counted + 1));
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

std::vector<Group> GroupShifts(const BranchHistory& results, std::span<const Shift> shifts,
                               double evidence_needed, size_t points) {
  std::vector<Group> by_benchmark = GroupByBenchmark(results, shifts);
  const Wandering wandering(results, by_benchmark, points);
  for (Group& group : by_benchmark) Weigh(results, wandering, evidence_needed, group);
  std::ranges::stable_sort(by_benchmark, std::greater<>(), &Group::evidence);

  std::vector<Group> groups;
  size_t hosts = 0;
  for (Group& guest : by_benchmark) {
    const bool strong = guest.evidence >= evidence_needed;
    const bool clear = std::ranges::any_of(guest.members, &Shift::clear);
    const auto may_join = [&](const Group& host, double cost) {
      const size_t shared = CountShared(guest.platforms, host.platforms);
      if (!strong) {
        return cost < kJoiningCost && (clear || shared > 1) && 2 * shared >= host.platforms.size();
      }
      // Other benchmarks on other platforms need more than an overlap to be the same change.
      return shared > 0 ? cost < ToleranceOf(host) : host.place.Likely() == guest.place.Likely();
    };
    if (JoinBest(std::span(groups).first(hosts), guest, may_join)) continue;
    groups.push_back(std::move(guest));
    if (strong) hosts = groups.size();
  }
  return groups;
}

}  // namespace perflab::analyzer
