#include "analyzer/pacing/stopping_rule.h"

#include <algorithm>
#include <cmath>

#include "analyzer/matrix/verdict.h"
#include "analyzer/pacing/method_choice.h"
#include "analyzer/pacing/method_validity.h"
#include "formats/core/result.h"
#include "model/round_schedule.h"
#include "model/measuring_method.h"

namespace perflab::analyzer {
namespace {

using results::kPacedRoundSchedule;
using results::LengthOf;
using results::MethodOf;

// Past this many rounds, a benchmark goes on only if that is cheap and likely to settle it.
constexpr uint32_t kUsualMostRounds = 80;
constexpr absl::Duration kCheap = absl::Minutes(1);
constexpr double kHopeless = 4 * kPacedRoundSchedule.back();
// For the time left, while nothing is known of a benchmark's noise.
constexpr double kUsualRounds = 20;

class Rule {
 public:
  explicit Rule(const Standing& benchmark)
      : benchmark_(benchmark),
        rounds_(benchmark.rounds),
        judging_(benchmark.judging),
        suite_(benchmark.suite),
        forecast_(benchmark),
        choice_(benchmark, forecast_),
        methods_(rounds_.Methods()) {}

  Need Decide(bool may_add_rounds) const {
    if (rounds_.has_failed()) return {};
    // Only the controller can tell that a result is unreadable, so the first round goes alone.
    if (methods_.empty()) return More(MethodOf(choice_.FirstLength()), 1);
    const v1::Method& method = methods_.back();
    if (method.at_once() && !MayShareCore(rounds_, judging_, suite_)) return BackToBack();
    const BenchmarkRounds::Count count = rounds_.CountRounds(method);
    if (count.launched >= 2 * count.whole + kProbeRounds) return {};
    // A count is the same at any length, so there is no other method to try.
    const bool has_choice = !suite_.counts_instructions;
    if (has_choice && !method.at_once() && !AgreedLength(benchmark_))
      return Probe(method, count.whole);
    if (!forecast_.IsLook(count.whole, method)) {
      if (!has_choice) return ToNextLook(method);
      const bool ends_probe =
          (count.whole == kProbeRounds || count.whole == 2 * kProbeRounds) && !method.at_once();
      if (const auto other = ends_probe ? choice_.Quicker(method) : std::nullopt)
        return ToNextLook(*other);
      const bool probes = count.whole < kProbeRounds && !method.at_once();
      return More(method,
                  (probes ? kProbeRounds : forecast_.NextLook(count.whole, method)) - count.whole);
    }
    const std::vector<JudgedCell> cells = Judged(method, /*recheck=*/false);
    const std::vector<JudgedCell> open = WorthMoreRounds(cells);
    if (may_add_rounds && !IsRechecking() && !open.empty() && CanGoOn(method, count, open)) {
      Need need = ToNextLook(has_choice ? choice_.Quicker(method).value_or(method) : method);
      need.had_look = true;
      return need;
    }
    return judging_.recheck && std::ranges::any_of(cells, IsFlagged) ? Recheck(method) : Need();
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
  static bool IsFlagged(const JudgedCell& one) {
    return one.cell.verdict() == v1::VERDICT_SLOWER && !one.cell.exact();
  }

  // A server's latencies and start-up time are far noisier than its throughput, and would keep
  // every run going to its last round. So they get more only while they lean one way.
  std::vector<JudgedCell> WorthMoreRounds(std::vector<JudgedCell> cells) const {
    const auto is_rate = [](const JudgedCell& one) {
      return one.subject->metric() == formats::kThroughput ||
             one.subject->metric() == formats::kCpuTimePerRequest;
    };
    const bool goes_by_rate = suite_.is_service && judging_.options.metrics().empty() &&
                              std::ranges::any_of(cells, is_rate);
    std::erase_if(cells, [&](const JudgedCell& one) {
      const bool leans =
          one.cell.has_ratio_low() && (one.cell.ratio_low() > 1 || one.cell.ratio_high() < 1);
      return !IsOpen(one) || (goes_by_rate && !is_rate(one) && !leans);
    });
    return cells;
  }

  bool IsRechecking() const { return rounds_.seen().back().launch->recheck(); }

  Need Probe(const v1::Method& method, uint32_t whole) const {
    const absl::Duration length = LengthOf(method);
    if (whole < kProbeRounds) return More(method, kProbeRounds - whole);
    const Agreement agreement = AgreementOf(rounds_, judging_, suite_, length);
    if (agreement == Agreement::kNeedsRounds) return More(method, 2 * kProbeRounds - whole);
    if (agreement == Agreement::kDisagrees)
      return More(MethodOf(length * kLengthStep), kProbeRounds);
    Need need = More(method, 1);
    need.method = MethodOf(choice_.CheckLength(length));
    need.method.set_check(true);
    return need;
  }

  std::vector<JudgedCell> Judged(const v1::Method& method, bool recheck) const {
    std::vector<JudgedCell> cells;
    for (const auto& [subject, arm, evidence] : rounds_.Comparands(judging_, method, recheck))
      cells.push_back({subject, arm, JudgeCell(*subject, evidence, judging_.options)});
    return cells;
  }

  // False if every open interval would still be far too wide after the usual most rounds.
  bool MaySettle(std::span<const JudgedCell> cells, uint32_t whole) const {
    constexpr double kMargin = 1.5;
    if (whole < kPacedRoundSchedule[2] || suite_.has_layouts || IsRechecking()) return true;
    return std::ranges::any_of(cells, [&](const JudgedCell& one) {
      const v1::Cell& cell = one.cell;
      if (!IsOpen(one) || cell.ratio_low() <= 0) return IsOpen(one);
      const double reach = std::log(cell.ratio_high() / cell.ratio_low()) / 2 *
                           std::sqrt(static_cast<double>(whole) / kUsualMostRounds);
      const double limit = forecast_.LimitOf(*one.subject, cell.base());
      return reach <= kMargin * std::max(std::abs(std::log(cell.ratio())), 2 * limit);
    });
  }

  bool CanGoOn(const v1::Method& method, const BenchmarkRounds::Count& count,
               std::span<const JudgedCell> cells) const {
    if (count.whole < kUsualMostRounds)
      return count.spent < kCheap || MaySettle(cells, count.whole);
    return count.whole < kPacedRoundSchedule.back() && !suite_.has_layouts && count.spent < kCheap &&
           forecast_.OwnRounds(method) < kHopeless;
  }

  Need ToNextLook(const v1::Method& method) const {
    const uint32_t whole = rounds_.CountRounds(method).whole;
    return More(method, forecast_.NextLook(whole, method) - whole);
  }

  Need BackToBack() const { return ToNextLook(rounds_.LastBackToBack()); }

  Need Recheck(const v1::Method& method) const {
    const BenchmarkRounds::Count count = rounds_.CountRounds(method, /*recheck=*/true);
    const bool is_look = forecast_.IsLook(count.whole, method);
    const std::vector<JudgedCell> cells = Cells();
    const bool is_open = std::ranges::any_of(
        cells, [](const JudgedCell& one) { return one.cell.rechecked() && IsOpen(one); });
    if (count.launched >= 2 * count.whole + kProbeRounds ||
        (is_look && !(is_open && CanGoOn(method, count, cells))))
      return {};
    Need need = More(method, forecast_.NextLook(count.whole, method) - count.whole);
    need.recheck = true;
    need.had_look = is_look;
    need.expected_rounds = need.rounds;
    return need;
  }

  Need More(const v1::Method& method, uint32_t more) const {
    const BenchmarkRounds::Count count = rounds_.CountRounds(method);
    Need need{.method = MethodOf(LengthOf(method), method.at_once()), .rounds = more};
    const absl::Duration length = LengthOf(method);
    need.round_time = count.launched > 0 ? count.spent / count.launched
                                         : forecast_.CostOf(length) * judging_.arms;
    need.expected_rounds =
        std::max<double>(more, ExpectedRounds(method, count.whole, need.round_time) - count.whole);
    if (length > absl::ZeroDuration() && !AgreedLength(benchmark_))
      need.expected_rounds += absl::FDivDuration(forecast_.CostOf(choice_.CheckLength(length)),
                                                 forecast_.CostOf(length));
    return need;
  }

  // In all. Its first rounds tell little, so the estimate starts from what is known or usual.
  double ExpectedRounds(const v1::Method& method, uint32_t whole, absl::Duration round_time) const {
    const double before = forecast_.KnownRounds(method).value_or(kUsualRounds);
    const double own = whole < 2 ? 0 : forecast_.OwnRounds(method);
    // A costly one that is far from settling will be given up.
    const double most = own > 4 * kUsualMostRounds
                            ? std::clamp<double>(absl::FDivDuration(kCheap, round_time),
                                                 kPacedRoundSchedule[2], kUsualMostRounds)
                            : kUsualMostRounds;
    const double trust = whole < 2 ? 0 : 1.0 * whole / (whole + kProbeRounds);
    return std::clamp<double>(trust * std::min(own, most) + (1 - trust) * before,
                              kPacedRoundSchedule.front(), most);
  }

  const Standing& benchmark_;
  const BenchmarkRounds& rounds_;
  const Judging& judging_;
  const results::PacedSuite& suite_;
  const Forecast forecast_;
  const MethodChoice choice_;
  const std::vector<v1::Method> methods_;
};

}  // namespace

Need NeedOf(const Standing& benchmark, bool may_add_rounds) {
  return Rule(benchmark).Decide(may_add_rounds);
}

std::vector<JudgedCell> CellsOf(const Standing& benchmark) { return Rule(benchmark).Cells(); }

}  // namespace perflab::analyzer
