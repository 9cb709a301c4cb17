#include "analyzer/report/collapsed_stacks.h"

#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace perflab::analyzer {

std::string CollapsedStacks(const v1::CallTree& calls, bool of_diff) {
  std::vector<std::string> stacks;
  std::string text;
  for (const v1::CallTree::Node& node : calls.nodes()) {
    const bool is_root = node.parent() == 0 || node.parent() > stacks.size();
    stacks.push_back(absl::StrCat(is_root ? "" : stacks[node.parent() - 1] + ";",
                                  absl::StrReplaceAll(node.name(), {{";", ","}, {"\n", " "}})));
    if (const int64_t weight = std::llround(1000 * (of_diff ? node.diff() : node.base()));
        weight > 0)
      absl::StrAppend(&text, stacks.back(), " ", weight, "\n");
  }
  return text;
}

}  // namespace perflab::analyzer
