#include "common/text/suggest.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace perflab::text {
namespace {

constexpr size_t kLongestCompared = 200;
constexpr size_t kMostListed = 20;

// Swapping two neighbours counts as one edit.
size_t EditDistance(const std::string& a, const std::string& b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

std::string Comparable(absl::string_view name) {
  return absl::AsciiStrToLower(name.substr(0, kLongestCompared));
}

}  // namespace

std::string Suggest(absl::string_view given, std::span<const std::string> known) {
  if (known.empty()) return "there are none yet";
  const std::string* closest = nullptr;
  const size_t most_typos = given.size() < 5 ? 1 : 2;
  size_t fewest = most_typos + 1;
  for (const std::string& name : known) {
    const size_t distance = EditDistance(Comparable(given), Comparable(name));
    if (distance < fewest) {
      fewest = distance;
      closest = &name;
    }
  }
  if (closest != nullptr) return absl::StrCat("did you mean \"", *closest, "\"?");
  const auto listed = known.first(std::min(known.size(), kMostListed));
  return absl::StrCat("choose from ", absl::StrJoin(listed, ", "),
                      listed.size() < known.size() ? ", ..." : "");
}

}  // namespace perflab::text
