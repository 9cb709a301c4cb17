#include "analyzer/pacing/stopping_rule.h"

#include <algorithm>
#include <cmath>

#include "analyzer/matrix/verdict.h"
#include "analyzer/pacing/method_choice.h"
#include "analyzer/pacing/method_validity.h"
#include "common/protocol/time.h"
#include "formats/core/result.h"
#include "model/measuring_method.h"
#include "model/round_schedule.h"

namespace perflab::analyzer {
namespace {

using model::kPacedRoundSchedule;
using model::LengthOf;
using model::MethodOf;

constexpr absl::Duration kUsualBudget = absl::Hours(1);
// Past this many rounds, a benchmark goes on only if that is cheap and likely to settle it.
constexpr uint32_t kUsualMostRounds = 80;
constexpr absl::Duration kCheap = absl::Minutes(1);
constexpr double kTooManyRounds = 4 * kPacedRoundSchedule.back();
// For the time left, while nothing is known of a benchmark's noise.
constexpr double kUsualRounds = 20;

class StoppingRule {
 public:
  explicit StoppingRule(const PacedBenchmark& benchmark)
      : benchmark_(benchmark),
        rounds_(benchmark.rounds),
        criteria_(benchmark.criteria),
        suite_(benchmark.suite),
        forecast_(benchmark),
        choice_(benchmark, forecast_),
        methods_(rounds_.Methods()) {}

  NextRounds Decide(bool may_add_rounds) const {
    if (rounds_.has_failed()) return {};
    // Only the controller can tell that a result is unreadable, so the first round goes alone.
    if (methods_.empty()) return More(MethodOf(choice_.FirstLength()), 1);
    const v1::Method& method = methods_.back();
    if (method.at_once() && !MayShareCore(rounds_, criteria_, suite_)) return BackToBack();
    const BenchmarkRounds::Count count = rounds_.CountRounds(method);
    if (LosesMostRounds(count)) return {};
    // A count is the same at any length, so there is no other method to try.
    const bool has_choice = !suite_.counts_instructions;
    if (has_choice && !method.at_once() && !AgreedLength(benchmark_))
      return Probe(method, count.whole);
    if (!forecast_.IsDecisionPoint(count.whole, method))
      return has_choice ? BetweenDecisionPoints(method, count.whole) : ToNextDecisionPoint(method);
    const std::vector<JudgedCell> cells = Judged(method, /*recheck=*/false);
    const std::vector<JudgedCell> open = WorthMoreRounds(cells);
    if (may_add_rounds && !IsRechecking() && !open.empty() && CanGoOn(method, count, open)) {
      NextRounds next =
          ToNextDecisionPoint(has_choice ? choice_.Quicker(method).value_or(method) : method);
      next.has_verdicts = true;
      return next;
    }
    return criteria_.recheck && std::ranges::any_of(cells, IsFlagged) ? Recheck(method)
                                                                      : NextRounds();
  }

  std::vector<JudgedCell> Cells() const {
    if (methods_.empty()) return {};
    std::vector<JudgedCell> cells = Judged(methods_.back(), /*recheck=*/false);
    for (JudgedCell& fresh : Judged(methods_.back(), /*recheck=*/true)) {
      for (JudgedCell& first : cells) {
        if (first.subject != fresh.subject || first.arm != fresh.arm || !IsFlagged(first)) continue;
        first.cell = fresh.cell;
        first.cell.set_rechecked(true);
      }
    }
    return cells;
  }

 private:
  static bool IsOpen(const JudgedCell& one) { return one.cell.inconclusive(); }
  static bool IsFlagged(const JudgedCell& one) { return DeservesRecheck(one.cell); }
  static bool LosesMostRounds(const BenchmarkRounds::Count& count) {
    return count.launched >= 2 * count.whole + kProbeRounds;
  }

  // A server's latencies and start-up time are far noisier than its throughput, and would keep
  // every run going to its last round. So they get more only while they lean one way.
  std::vector<JudgedCell> WorthMoreRounds(std::vector<JudgedCell> cells) const {
    const auto is_rate = [](const JudgedCell& one) {
      return one.subject->metric() == formats::kThroughput ||
             one.subject->metric() == formats::kCpuTimePerRequest;
    };
    const bool goes_by_rate = suite_.is_service && criteria_.options.metrics().empty() &&
                              std::ranges::any_of(cells, is_rate);
    std::erase_if(cells, [&](const JudgedCell& one) {
      const bool leans =
          one.cell.has_ratio_low() && (one.cell.ratio_low() > 1 || one.cell.ratio_high() < 1);
      return !IsOpen(one) || (goes_by_rate && !is_rate(one) && !leans);
    });
    return cells;
  }

  bool IsRechecking() const { return rounds_.launches().back().launch->recheck(); }

  // Back to back, a benchmark pauses after its probe, where a quicker method may take over.
  NextRounds BetweenDecisionPoints(const v1::Method& method, uint32_t whole) const {
    if (method.at_once()) return ToNextDecisionPoint(method);
    if (whole < kProbeRounds) return More(method, kProbeRounds - whole);
    const bool ends_probe = whole == kProbeRounds || whole == 2 * kProbeRounds;
    return ToNextDecisionPoint(ends_probe ? choice_.Quicker(method).value_or(method) : method);
  }

  // A few short rounds and then a long launch, until the two agree.
  NextRounds Probe(const v1::Method& method, uint32_t whole) const {
    const absl::Duration length = LengthOf(method);
    if (whole < kProbeRounds) return More(method, kProbeRounds - whole);
    const Agreement agreement = AgreementOf(rounds_, criteria_, suite_, length);
    if (agreement == Agreement::kNeedsRounds) return More(method, 2 * kProbeRounds - whole);
    if (agreement == Agreement::kDisagrees)
      return More(MethodOf(length * kLengthStep), kProbeRounds);
    NextRounds next = More(method, 1);
    next.method = MethodOf(choice_.CheckLength(length));
    next.method.set_check(true);
    return next;
  }

  std::vector<JudgedCell> Judged(const v1::Method& method, bool recheck) const {
    std::vector<JudgedCell> cells;
    for (const auto& [subject, arm, values] : rounds_.Comparisons(criteria_, method, recheck))
      cells.push_back({subject, arm, JudgeCell(*subject, values, criteria_.options)});
    return cells;
  }

  // False if every open interval would still be far too wide after the usual most rounds.
  bool MaySettle(std::span<const JudgedCell> cells, uint32_t whole) const {
    constexpr double kMargin = 1.5;
    if (whole < kPacedRoundSchedule[2] || suite_.has_layouts || IsRechecking()) return true;
    return std::ranges::any_of(cells, [&](const JudgedCell& one) {
      const v1::Cell& cell = one.cell;
      if (!IsOpen(one)) return false;
      if (cell.ratio_low() <= 0) return true;
      // An interval narrows with the square root of the rounds.
      const double half_width = std::log(cell.ratio_high() / cell.ratio_low()) / 2;
      const double final_half_width =
          half_width * std::sqrt(static_cast<double>(whole) / kUsualMostRounds);
      const double limit = forecast_.LimitOf(*one.subject, cell.base());
      return final_half_width <= kMargin * std::max(std::abs(std::log(cell.ratio())), 2 * limit);
    });
  }

  bool CanGoOn(const v1::Method& method, const BenchmarkRounds::Count& count,
               std::span<const JudgedCell> cells) const {
    if (count.whole < kUsualMostRounds)
      return count.spent < kCheap || MaySettle(cells, count.whole);
    return count.whole < kPacedRoundSchedule.back() && !suite_.has_layouts &&
           count.spent < kCheap && forecast_.OwnRounds(method) < kTooManyRounds;
  }

  NextRounds ToNextDecisionPoint(const v1::Method& method) const {
    const uint32_t whole = rounds_.CountRounds(method).whole;
    return More(method, forecast_.NextDecisionPoint(whole, method) - whole);
  }

  NextRounds BackToBack() const { return ToNextDecisionPoint(rounds_.LastBackToBack()); }

  NextRounds Recheck(const v1::Method& method) const {
    const BenchmarkRounds::Count count = rounds_.CountRounds(method, /*recheck=*/true);
    const bool is_decision_point = forecast_.IsDecisionPoint(count.whole, method);
    const std::vector<JudgedCell> cells = Cells();
    const bool is_open = std::ranges::any_of(
        cells, [](const JudgedCell& one) { return one.cell.rechecked() && IsOpen(one); });
    if (LosesMostRounds(count)) return {};
    if (is_decision_point && !(is_open && CanGoOn(method, count, cells))) return {};
    NextRounds next = More(method, forecast_.NextDecisionPoint(count.whole, method) - count.whole);
    next.recheck = true;
    next.has_verdicts = is_decision_point;
    next.expected_rounds = next.rounds;
    return next;
  }

  NextRounds More(const v1::Method& method, uint32_t more) const {
    const BenchmarkRounds::Count count = rounds_.CountRounds(method);
    NextRounds next{.method = MethodOf(LengthOf(method), method.at_once()), .rounds = more};
    const absl::Duration length = LengthOf(method);
    next.round_time = count.launched > 0 ? count.spent / count.launched
                                         : forecast_.CostOf(length) * criteria_.arms;
    next.expected_rounds =
        std::max<double>(more, ExpectedRounds(method, count.whole, next.round_time) - count.whole);
    if (length > absl::ZeroDuration() && !AgreedLength(benchmark_))
      next.expected_rounds += absl::FDivDuration(forecast_.CostOf(choice_.CheckLength(length)),
                                                 forecast_.CostOf(length));
    return next;
  }

  // In all. Its first rounds tell little, so the estimate starts from what is known or usual.
  double ExpectedRounds(const v1::Method& method, uint32_t whole, absl::Duration round_time) const {
    const double prior = forecast_.KnownRounds(method).value_or(kUsualRounds);
    const double own = whole < 2 ? 0 : forecast_.OwnRounds(method);
    double most = kUsualMostRounds;
    // A costly one that is far from settling will be given up.
    if (own > 4 * kUsualMostRounds) {
      most = std::clamp<double>(absl::FDivDuration(kCheap, round_time), kPacedRoundSchedule[2],
                                kUsualMostRounds);
    }
    const double own_weight = whole < 2 ? 0 : 1.0 * whole / (whole + kProbeRounds);
    return std::clamp<double>(own_weight * std::min(own, most) + (1 - own_weight) * prior,
                              kPacedRoundSchedule.front(), most);
  }

  const PacedBenchmark& benchmark_;
  const BenchmarkRounds& rounds_;
  const JobCriteria& criteria_;
  const model::PacedSuite& suite_;
  const Forecast forecast_;
  const MethodChoice choice_;
  const std::vector<v1::Method> methods_;
};

}  // namespace

absl::Duration BudgetOf(const v1::RunRequest& request) {
  return request.has_budget() ? protocol::FromProto(request.budget()) : kUsualBudget;
}

NextRounds DecideNextRounds(const PacedBenchmark& benchmark, bool may_add_rounds) {
  return StoppingRule(benchmark).Decide(may_add_rounds);
}

std::vector<JudgedCell> CellsOf(const PacedBenchmark& benchmark) {
  return StoppingRule(benchmark).Cells();
}

}  // namespace perflab::analyzer
