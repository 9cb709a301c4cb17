#include "analyzer/pacing/tally.h"

#include <algorithm>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "formats/core/result.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

constexpr int kMostChangesShown = 50;

bool IsWorseChange(const v1::SettledChange& one, const v1::SettledChange& other) {
  return std::pair(!one.slower(), one.ratio()) < std::pair(!other.slower(), other.ratio());
}

v1::SettledChange ChangeOf(const JudgedCell& judged) {
  const v1::Cell& cell = judged.cell;
  v1::SettledChange change;
  change.set_benchmark(judged.subject->benchmark());
  change.set_metric(judged.subject->metric());
  change.set_unit(judged.subject->unit());
  change.set_higher_is_better(judged.subject->direction() == v1::DIRECTION_HIGHER_IS_BETTER);
  change.set_arm(judged.arm);
  change.set_slower(cell.verdict() == v1::VERDICT_SLOWER);
  if (cell.has_ratio()) change.set_ratio(cell.ratio());
  if (cell.has_ratio_low() && !cell.exact()) {
    change.set_ratio_low(cell.ratio_low());
    change.set_ratio_high(cell.ratio_high());
  }
  return change;
}

}  // namespace

void AddToTally(std::vector<JudgedCell> cells, v1::Tally& tally) {
  const auto has = [&](v1::Verdict verdict) {
    return std::ranges::any_of(cells, [&](auto& one) { return one.cell.verdict() == verdict; });
  };
  const auto all_read = [&](v1::Verdict verdict, absl::string_view word) {
    return std::ranges::all_of(cells, [&](auto& one) {
      return one.cell.verdict() != verdict || model::VerdictTextFor(*one.subject, verdict) == word;
    });
  };
  tally.set_settled(tally.settled() + 1);
  if (has(v1::VERDICT_SLOWER)) {
    tally.set_slower(tally.slower() + 1);
    if (all_read(v1::VERDICT_SLOWER, "larger")) tally.set_larger(tally.larger() + 1);
  } else if (has(v1::VERDICT_FASTER)) {
    tally.set_faster(tally.faster() + 1);
    if (all_read(v1::VERDICT_FASTER, "smaller")) tally.set_smaller(tally.smaller() + 1);
  } else if (std::ranges::any_of(cells, [](auto& one) { return one.cell.inconclusive(); })) {
    tally.set_inconclusive(tally.inconclusive() + 1);
  }
  // Another metric is listed only if it says what the time does not.
  std::ranges::stable_partition(cells,
                                [](auto& one) { return one.subject->metric() == formats::kTime; });
  std::set<std::tuple<std::string, uint32_t, v1::Verdict>> listed;
  auto& changes = *tally.mutable_changes();
  for (const JudgedCell& one : cells) {
    const v1::Verdict verdict = one.cell.verdict();
    if ((verdict == v1::VERDICT_SLOWER || verdict == v1::VERDICT_FASTER) &&
        listed.emplace(one.subject->benchmark(), one.arm, verdict).second)
      changes.Add(ChangeOf(one));
  }
  std::ranges::stable_sort(changes, IsWorseChange);
  while (changes.size() > kMostChangesShown) changes.RemoveLast();
}

}  // namespace perflab::analyzer
