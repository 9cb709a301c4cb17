#include "analyzer/evidence/profile_diff.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include "common/text/escape.h"
#include "formats/profiles/function_names.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kLongestEvidenceText = 400;
constexpr size_t kLongestFrameName = 120;
constexpr size_t kMostNodes = 1500;
constexpr double kLeastShareOfNode = 5e-4;
// A function is named if it has this share of the largest move, and this of the whole.
constexpr double kLeastShareOfLargest = 0.02;
constexpr double kLeastShareOfWhole = 2e-5;
constexpr double kLeastStandardErrors = 2.5;

using CostsByName = std::map<std::string, BySide<double>>;

// A stack counts for the function that `name_of` gives, if any.
CostsByName SumBy(const ProfilePair& compared,
                  const std::function<const std::string*(const profiles::Profile&,
                                                         const profiles::Stack&)>& name_of) {
  CostsByName sums;
  for (const size_t side : {kBase, kDiff}) {
    for (const auto& [stack, costs] : compared.profiles[side].stacks) {
      if (const std::string* name = name_of(compared.profiles[side], stack))
        sums[*name][side] += costs[compared.cost];
    }
  }
  return sums;
}

CostsByName ByUserFunction(const ProfilePair& compared) {
  return SumBy(compared, [](const auto& profile, const auto& stack) {
    return &profile.InnermostUserFunction(stack);
  });
}

// What the innermost of the project's functions calls. Null if it is itself the innermost frame.
const std::string* OutermostLibraryCall(const profiles::Profile& profile,
                                        const profiles::Stack& stack) {
  const std::string* caller = &profile.InnermostUserFunction(stack);
  return caller == &stack.back() ? nullptr : caller + 1;
}

Counts SumsThatMoved(const ProfilePair& compared, const CostsByName& sums) {
  const BySide<double> totals = {compared.profiles[kBase].Total()[compared.cost],
                                 compared.profiles[kDiff].Total()[compared.cost]};
  const auto error = [&](size_t side, double own) {
    const double samples = compared.profiles[side].samples;
    if (samples == 0) return 0.0;
    // Unless the totals were made to fit a measured time, they are as unsure as any count of
    // samples.
    const double rest = compared.is_scaled ? std::max(totals[side] - own, 0.0) : totals[side];
    return std::sqrt(own * rest / samples);
  };
  double least = kLeastShareOfWhole * std::ranges::max(totals);
  for (const auto& [name, own] : sums)
    least = std::max(least, kLeastShareOfLargest * std::abs(own[kDiff] - own[kBase]));
  Counts moved;
  for (const auto& [name, own] : sums) {
    const double chance =
        kLeastStandardErrors * std::hypot(error(kBase, own[kBase]), error(kDiff, own[kDiff]));
    if (std::abs(own[kDiff] - own[kBase]) <= std::max(least, chance)) continue;
    v1::Evidence::Count& count = moved.emplace_back(CountOf("", own[kBase], own[kDiff]));
    count.set_name(name);
  }
  std::ranges::stable_sort(moved, std::greater<>(), [&](const v1::Evidence::Count& one) {
    return compared.Growth(one.base(), one.diff());
  });
  return moved;
}

struct Frame {
  BySide<double> total = {};
  std::map<std::string, Frame> callees;
};

// Gives what the nodes that it adds account for.
BySide<double> AddNodes(const Frame& caller, uint32_t parent, double least, v1::CallTree& tree) {
  BySide<double> kept = {};
  for (const auto& [name, frame] : caller.callees) {
    if (std::ranges::max(frame.total) <= least) continue;
    const int index = tree.nodes_size();
    tree.add_nodes()->set_name(name);
    const BySide<double> below = AddNodes(frame, index + 1, least, tree);
    v1::CallTree::Node& node = *tree.mutable_nodes(index);
    node.set_parent(parent);
    node.set_base(std::max(frame.total[kBase] - below[kBase], 0.0));
    node.set_diff(std::max(frame.total[kDiff] - below[kDiff], 0.0));
    for (const size_t side : {kBase, kDiff}) kept[side] += frame.total[side];
  }
  return kept;
}

}  // namespace

std::string Clipped(const std::string& text) {
  return text.size() <= kLongestEvidenceText
             ? text
             : text::ValidUtf8(text.substr(0, kLongestEvidenceText)) + "...";
}

v1::Evidence::Count CountOf(const std::string& name, double base, double diff) {
  v1::Evidence::Count count;
  count.set_name(Clipped(name));
  count.set_base(base);
  count.set_diff(diff);
  return count;
}

Counts FunctionsThatMoved(const ProfilePair& compared) {
  return SumsThatMoved(compared, ByUserFunction(compared));
}

Counts LibraryCallsThatMoved(const ProfilePair& compared) {
  return SumsThatMoved(compared, SumBy(compared, OutermostLibraryCall));
}

Counts BusiestFunctions(const ProfilePair& compared) {
  Counts busiest;
  for (const auto& [name, own] : ByUserFunction(compared))
    busiest.emplace_back(CountOf("", own[kBase], own[kDiff])).set_name(name);
  std::ranges::stable_sort(busiest, std::greater<>(), &v1::Evidence::Count::diff);
  return busiest;
}

v1::CallTree CallTreeOf(const ProfilePair& compared) {
  Frame root;
  std::map<std::string, std::string> brief;
  for (const size_t side : {kBase, kDiff}) {
    for (const auto& [stack, costs] : compared.profiles[side].stacks) {
      Frame* frame = &root;
      root.total[side] += costs[compared.cost];
      for (const std::string& function : stack) {
        std::string& name = brief[function];
        if (name.empty())
          name =
              text::ValidUtf8(profiles::ShortFunctionName(function).substr(0, kLongestFrameName));
        frame = &frame->callees[name];
        frame->total[side] += costs[compared.cost];
      }
    }
  }
  double least = kLeastShareOfNode * std::ranges::max(root.total);
  v1::CallTree tree;
  do {
    tree.Clear();
    AddNodes(root, 0, least, tree);
    least *= 2;
  } while (std::cmp_greater(tree.nodes_size(), kMostNodes) && least > 0);
  return tree;
}

}  // namespace perflab::analyzer
