#include "analyzer/release/grouping.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analyzer/release/alert_matching.h"
#include "analyzer/report/benchmark_names.h"
#include "analyzer/statistics/descriptive.h"

namespace perflab::analyzer::release {
namespace {

// How much two benchmarks' changes may differ, as a share of their size.
constexpr double kWithinFamily = 1.0 / 2;
constexpr double kAcrossFamilies = 1.0 / 5;

// Of the groups with a larger change, and of those with a smaller. It keeps the time linear.
constexpr int kMostGroupsTried = 32;

// The losses of one section come before its gains.
using Rank = std::tuple<bool, int, double>;

Rank RankOf(std::span<const Entry> members) {
  const Entry& first = members.front();
  return {first.worse == 0, -first.Count(first.verdict()),
          -std::abs(MedianLogRatio(members, first.verdict()))};
}

template <typename Item, typename RankOfItem>
std::vector<Item> SortByRank(std::vector<Item> items, RankOfItem rank_of) {
  std::vector<std::pair<Rank, size_t>> order;
  order.reserve(items.size());
  for (const Item& item : items) order.emplace_back(rank_of(item), order.size());
  std::ranges::sort(order);
  std::vector<Item> ranked;
  ranked.reserve(items.size());
  for (const auto& [rank, at] : order) ranked.push_back(std::move(items[at]));
  return ranked;
}

double TotalLogRatio(const Entry& entry) {
  double total = 0;
  for (const PlatformChange& change : entry.changes)
    total += change.verdict == v1::VERDICT_SAME ? 0 : std::abs(change.log_ratio);
  return total;
}

// Over the platforms where either changed: 0 if they went alike, and 1 if only one of them moved.
double Difference(const Entry& one, const Entry& other) {
  double apart = 0;
  double size = 0;
  auto left = one.changes.begin();
  auto right = other.changes.begin();
  while (left != one.changes.end() || right != other.changes.end()) {
    const uint32_t on_left = left == one.changes.end() ? UINT32_MAX : left->cell->platform();
    const uint32_t on_right = right == other.changes.end() ? UINT32_MAX : right->cell->platform();
    const PlatformChange first = on_left <= on_right ? *left++ : PlatformChange();
    const PlatformChange second = on_right <= on_left ? *right++ : PlatformChange();
    if (first.verdict == v1::VERDICT_SAME && second.verdict == v1::VERDICT_SAME) continue;
    apart += std::abs(first.log_ratio - second.log_ratio);
    size += std::max(std::abs(first.log_ratio), std::abs(second.log_ratio));
  }
  return size > 0 ? apart / size : 0;
}

// Some groups, by how far their first members moved in all.
using Candidates = std::multimap<double, size_t>;

std::optional<size_t> ClosestGroup(const Entry& entry, const Candidates& candidates,
                                   const std::vector<Group>& groups, double most) {
  std::optional<size_t> closest;
  const auto try_groups = [&](auto next, const auto& end) {
    for (int tried = 0; next != end && tried < kMostGroupsTried; ++next, ++tried) {
      const Entry& first = groups[next->second].members.front();
      const double difference = Difference(entry, first);
      if (difference > most || first.verdict() != entry.verdict()) continue;
      most = difference;
      closest = next->second;
    }
  };
  const auto middle = candidates.lower_bound(TotalLogRatio(entry));
  try_groups(middle, candidates.end());
  try_groups(std::make_reverse_iterator(middle), candidates.rend());
  return closest;
}

// Puts each group into the closest earlier one with the same key, by their first members, if they
// differ by at most `most`. A group without a key stays as it is.
template <typename KeyOf>
std::vector<Group> MergeSimilarGroups(std::vector<Group> groups, double most, KeyOf key_of) {
  std::vector<Group> merged;
  std::map<std::string, Candidates> by_key;
  for (Group& group : groups) {
    const Entry& first = group.members.front();
    if (const std::optional<std::string> key = key_of(first)) {
      Candidates& candidates = by_key[*key];
      if (const std::optional<size_t> closest = ClosestGroup(first, candidates, merged, most)) {
        std::ranges::move(group.members, std::back_inserter(merged[*closest].members));
        continue;
      }
      candidates.emplace(TotalLogRatio(first), merged.size());
    }
    merged.push_back(std::move(group));
  }
  return merged;
}

std::optional<std::string> KeyWithinFamily(const Entry& entry) {
  if (!entry.alerts.empty()) return std::nullopt;
  return entry.row->subject().metric() + '\n' + FamilyOf(entry.row->subject().benchmark());
}

std::optional<std::string> KeyAcrossFamilies(const Entry& entry) {
  // On one platform, or in noise, similar changes are mere chance.
  if (!entry.alerts.empty() || entry.section == Section::kNoisy || entry.worse + entry.better == 1)
    return std::nullopt;
  return entry.row->subject().metric();
}

// An entry without an alert is a group by itself.
std::vector<Group> GroupByCause(std::vector<Entry> entries, std::span<const LinkedAlert> alerts) {
  const std::vector<std::string> causes = CausesOf(alerts);
  std::vector<Group> groups;
  std::map<std::pair<std::string, v1::Verdict>, size_t> by_cause;
  for (Entry& entry : entries) {
    size_t at = groups.size();
    if (!entry.alerts.empty()) {
      const std::string& cause = causes[entry.alerts.front()];
      const auto [found, is_new] = by_cause.try_emplace({cause, entry.verdict()}, at);
      at = found->second;
    }
    if (at == groups.size()) groups.emplace_back();
    groups[at].members.push_back(std::move(entry));
  }
  return groups;
}

std::vector<Entry> SortEntriesByRank(std::vector<Entry> entries) {
  return SortByRank(std::move(entries), [](const Entry& one) { return RankOf({&one, 1}); });
}

}  // namespace

std::vector<Group> GroupEntries(std::vector<Entry> entries, std::span<const LinkedAlert> alerts) {
  std::vector<Group> groups = GroupByCause(SortEntriesByRank(std::move(entries)), alerts);
  groups = MergeSimilarGroups(std::move(groups), kWithinFamily, KeyWithinFamily);
  groups = MergeSimilarGroups(std::move(groups), kAcrossFamilies, KeyAcrossFamilies);
  for (Group& group : groups) {
    group.members = SortEntriesByRank(std::move(group.members));
    std::set<size_t> seen;
    for (const Entry& member : group.members) {
      std::ranges::copy_if(member.alerts, std::back_inserter(group.alerts),
                           [&](size_t alert) { return seen.insert(alert).second; });
    }
  }
  return SortByRank(std::move(groups), [](const Group& group) { return RankOf(group.members); });
}

double MedianLogRatio(std::span<const Entry> entries, v1::Verdict verdict) {
  std::vector<double> log_ratios;
  for (const Entry& entry : entries) {
    for (const PlatformChange& change : entry.changes) {
      if (change.verdict == verdict) log_ratios.push_back(change.log_ratio);
    }
  }
  return log_ratios.empty() ? 0 : statistics::Median(log_ratios);
}

}  // namespace perflab::analyzer::release
