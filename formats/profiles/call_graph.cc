#include "formats/profiles/call_graph.h"

#include <algorithm>

namespace perflab::profiles {
namespace {

constexpr size_t kDeepestStack = 96;
// A smaller part of the whole stays with the heaviest caller, which bounds the number of stacks.
constexpr double kLeastShareSplit = 1e-4;

class StackBuilder {
 public:
  explicit StackBuilder(const std::map<std::string, CallNode>& graph) : graph_(graph) {
    for (const auto& [name, node] : graph) total_ += node.own;
  }

  std::map<Stack, Costs> Run() && {
    for (const auto& [name, node] : graph_) {
      if (ShareOf(node.own) > 0) ShareAmongCallers(name, node.own);
    }
    return std::move(stacks_);
  }

 private:
  double ShareOf(const Costs& costs) const {
    double share = 0;
    for (size_t kind = 0; kind < costs.size(); ++kind) {
      if (total_[kind] > 0) share = std::max(share, costs[kind] / total_[kind]);
    }
    return share;
  }

  void ShareAmongCallers(const std::string& function, Costs remaining) {
    path_.push_back(function);
    std::vector<const std::pair<const std::string, Costs>*> calls;
    Costs all;
    for (const auto& call : graph_.at(function).callers) {
      if (path_.size() == kDeepestStack || std::ranges::count(path_, call.first) > 0) continue;
      calls.push_back(&call);
      all += call.second;
    }
    if (calls.empty()) {
      stacks_[{path_.rbegin(), path_.rend()}] += remaining;
    } else {
      const auto* heaviest =
          std::ranges::max(calls, {}, [&](const auto* call) { return ShareOf(call->second); });
      const Costs whole = remaining;
      for (const auto* call : calls) {
        Costs part;
        for (size_t kind = 0; kind < part.size(); ++kind)
          part[kind] = all[kind] > 0 ? whole[kind] * call->second[kind] / all[kind] : 0;
        if (call == heaviest || ShareOf(part) < kLeastShareSplit) continue;
        ShareAmongCallers(call->first, part);
        remaining -= part;
      }
      ShareAmongCallers(heaviest->first, remaining);
    }
    path_.pop_back();
  }

  const std::map<std::string, CallNode>& graph_;
  Costs total_;
  Stack path_;  // The innermost first.
  std::map<Stack, Costs> stacks_;
};

}  // namespace

std::map<Stack, Costs> StacksOf(const std::map<std::string, CallNode>& graph) {
  return StackBuilder(graph).Run();
}

}  // namespace perflab::profiles
