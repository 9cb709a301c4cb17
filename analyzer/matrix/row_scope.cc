#include "analyzer/matrix/row_scope.h"

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "config/validate.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

using Platforms = google::protobuf::RepeatedPtrField<v1::Platform>;

struct Tally {
  int hits = 0;
  int judged = 0;
  bool conclusive = true;
};
using Tallies = std::map<std::string, Tally>;
using Dimension = const std::string& (*)(const v1::Platform&);

Tallies TallyBy(Dimension dimension, const v1::Row& row, const Platforms& platforms,
                v1::Verdict verdict) {
  Tallies tallies;
  for (const v1::Cell& cell : row.cells()) {
    Tally& tally = tallies[dimension(platforms[static_cast<int>(cell.platform())])];
    tally.hits += cell.verdict() == verdict ? 1 : 0;
    tally.judged += cell.status() == v1::STATUS_OK ? 1 : 0;
    tally.conclusive = tally.conclusive && !cell.inconclusive();
  }
  return tallies;
}

// Gini's impurity: 0 if each group changed wholly or not at all.
double GiniImpurity(const Tallies& tallies) {
  double impurity = 0;
  for (const auto& [name, tally] : tallies) {
    if (tally.judged > 0) impurity += 1.0 * tally.hits * (tally.judged - tally.hits) / tally.judged;
  }
  return impurity;
}

// By architecture, system or configuration, whichever best tells changed from unchanged platforms.
Tallies BestGrouping(const v1::Row& row, const Platforms& platforms, v1::Verdict verdict) {
  Tallies best;
  for (const Dimension dimension : std::initializer_list<Dimension>{
           [](const v1::Platform& platform) -> auto& { return platform.facts().arch(); },
           [](const v1::Platform& platform) -> auto& { return platform.facts().os(); },
           [](const v1::Platform& platform) -> auto& { return platform.configuration(); }}) {
    Tallies tallies = TallyBy(dimension, row, platforms, verdict);
    if (tallies.size() < 2 || tallies.contains("")) continue;
    if (best.empty() || GiniImpurity(tallies) < GiniImpurity(best)) best = std::move(tallies);
  }
  return best;
}

std::string InGroups(const Tallies& tallies) {
  std::vector<std::string> affected;
  bool only = true;
  for (const auto& [name, tally] : tallies) {
    if (tally.hits > 0)
      affected.push_back(absl::StrCat(tally.hits, " of ", tally.judged, " ", name));
    if (tally.hits == 0) only = only && tally.conclusive;
  }
  only = only && affected.size() < tallies.size();
  return absl::StrCat(only ? "only on " : "on ", JoinWithAnd(std::move(affected)));
}

}  // namespace

std::string JoinWithAnd(std::vector<std::string> items) {
  std::string last = std::move(items.back());
  items.pop_back();
  return items.empty() ? last : absl::StrCat(absl::StrJoin(items, ", "), " and ", last);
}

std::string WhereVerdictHolds(const v1::Row& row, const Platforms& platforms, v1::Verdict verdict) {
  const auto hits = std::ranges::count(row.cells(), verdict, &v1::Cell::verdict);
  const auto judged = std::ranges::count(row.cells(), v1::STATUS_OK, &v1::Cell::status);
  if (hits == 1) {
    const auto cell = std::ranges::find(row.cells(), verdict, &v1::Cell::verdict);
    const v1::Platform& platform = platforms[static_cast<int>(cell->platform())];
    const std::string& processor = platform.facts().processor();
    const bool only = judged > 1 && std::ranges::none_of(row.cells(), &v1::Cell::inconclusive);
    return absl::StrCat(only ? "only on " : "on ", DisplayNameOf(platform),
                        processor.empty() ? "" : absl::StrCat(" (", processor, ")"));
  }
  if (hits == row.cells_size())
    return hits == 2 ? "on both platforms" : absl::StrCat("on all ", hits, " platforms");
  const Tallies groups = BestGrouping(row, platforms, verdict);
  if (hits == judged || groups.empty())
    return absl::StrCat("on ", hits, " of ", row.cells_size(), " platforms");
  return InGroups(groups);
}

std::string ScopeOf(const v1::Row& row, const Platforms& platforms) {
  std::vector<std::string> parts;
  for (const v1::Verdict verdict : {v1::VERDICT_SLOWER, v1::VERDICT_FASTER}) {
    if (std::ranges::count(row.cells(), verdict, &v1::Cell::verdict) == 0) continue;
    const std::string word = model::VerdictTextFor(row.subject(), verdict);
    parts.push_back(row.cells_size() == 1
                        ? word
                        : absl::StrCat(word, " ", WhereVerdictHolds(row, platforms, verdict)));
  }
  const auto add_count = [&](absl::string_view word, ptrdiff_t count) {
    if (count == 0) return;
    parts.push_back(count == row.cells_size()
                        ? std::string(word)
                        : absl::StrCat(word, " on ", count, " of ", row.cells_size()));
  };
  if (parts.empty())
    add_count("no change", std::ranges::count(row.cells(), false, &v1::Cell::inconclusive));
  add_count("inconclusive", std::ranges::count_if(row.cells(), [](const v1::Cell& cell) {
              return cell.status() == v1::STATUS_OK && cell.inconclusive();
            }));
  for (const auto& [status, word] :
       {std::pair(v1::STATUS_FAILED, "failed"), std::pair(v1::STATUS_SKIPPED, "skipped"),
        std::pair(v1::STATUS_ADDED, "added"), std::pair(v1::STATUS_REMOVED, "removed")}) {
    add_count(word, std::ranges::count(row.cells(), status, &v1::Cell::status));
  }
  return absl::StrJoin(parts, "; ");
}

std::string DisplayNameOf(const v1::Platform& platform) {
  const std::string& configuration = platform.configuration();
  if (configuration.empty() || configuration == config::kDefaultConfiguration)
    return platform.machine();
  return absl::StrCat(platform.machine(), "/", configuration);
}

}  // namespace perflab::analyzer
