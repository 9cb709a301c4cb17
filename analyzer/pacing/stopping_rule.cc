#include "analyzer/pacing/stopping_rule.h"

#include <algorithm>
#include <cmath>

#include "analyzer/matrix/verdict.h"
#include "analyzer/pacing/validity.h"
#include "common/results/looks.h"
#include "common/results/methods.h"

namespace perflab::analyzer {
namespace {

using results::kPacedLooks;
using results::LengthOf;
using results::MethodOf;

// Past this many rounds, a benchmark goes on only if that is cheap and likely to settle it.
constexpr uint32_t kUsualMostRounds = 80;
constexpr absl::Duration kCheap = absl::Minutes(1);
constexpr double kHopeless = 4 * kPacedLooks.back();
// What a small suite may spend on checking, on each arm, so as to use longer launches for it.
constexpr absl::Duration kCheckingTime = absl::Seconds(2);
// Most noise is drift between a round's launches, which longer ones do not lessen. So they are
// tried only where the trial is small beside what is left.
constexpr double kGainToLengthen = 6;
// Noise is measured roughly, and a close call must not send a benchmark back and forth.
constexpr double kGainToReturn = 1.3;

// How noisy a benchmark's noisiest metric is, and how many rounds that calls for.
struct Noisiness {
  double spread = 0;
  double rounds = 0;
  double limit = 0;  // Its threshold, as a log ratio.
};

// A look's interval is 2.9 standard errors wide each way, and has about 1.3 thresholds of room.
double RoundsFor(double spread, double limit) {
  return limit > 0 ? std::pow(2.9 * spread / (1.3 * limit), 2) : 0;
}

class Rule {
 public:
  explicit Rule(const Standing& benchmark)
      : rounds_(benchmark.rounds),
        judging_(benchmark.judging),
        suite_(benchmark.suite),
        listed_(benchmark.listed),
        methods_(rounds_.Methods()) {
    if (const auto found = suite_.known.find(listed_); found != suite_.known.end())
      known_ = found->second;
  }

  Need Decide(bool may_add_rounds) const {
    if (rounds_.has_failed()) return {};
    // Only the controller can tell that a result is unreadable, so the first round goes alone.
    if (methods_.empty()) return More(MethodOf(FirstLength()), 1);
    const v1::Method& method = methods_.back();
    if (method.at_once() && !MayShareCore(rounds_, judging_, suite_)) return BackToBack();
    const BenchmarkRounds::Count count = rounds_.CountRounds(method);
    if (count.launched >= 2 * count.whole + kProbeRounds) return {};
    if (!method.at_once() && !AgreedLength()) return Probe(method, count.whole);
    if (!IsLook(count.whole, method)) {
      const bool ends_probe = count.whole == kProbeRounds && !method.at_once();
      if (const auto other = ends_probe ? Quicker(method, count.whole) : std::nullopt)
        return *other;
      const bool probes = count.whole < kProbeRounds && !method.at_once();
      return More(method, (probes ? kProbeRounds : NextLook(count.whole, method)) - count.whole);
    }
    const std::vector<JudgedCell> cells = Judged(method, /*recheck=*/false);
    if (may_add_rounds && !IsRechecking() && std::ranges::any_of(cells, IsOpen) &&
        CanGoOn(method, count)) {
      Need need = Quicker(method, count.whole).value_or(ToNextLook(method));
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

  std::optional<v1::KnownNoise> Noise() const {
    const std::optional<absl::Duration> agreed = AgreedLength();
    if (!agreed) return std::nullopt;
    v1::KnownNoise noise;
    noise.set_listed(listed_);
    // One that was only chosen for its noise or its slow start is no lower bound.
    const bool disagreed = *agreed > LengthOf(FirstMethod());
    noise.set_length_ns(disagreed ? absl::ToInt64Nanoseconds(*agreed)
                                  : std::max(known_.length_ns(),
                                             absl::ToInt64Nanoseconds(suite_.lengths.shortest)));
    for (const v1::Method& method : methods_) {
      if (LengthOf(method) < *agreed || rounds_.CountRounds(method).whole < kProbeRounds) continue;
      const double spread = NoisinessOf(method).spread;
      if (method.at_once()) {
        noise.set_spread_at_once(spread);
      } else if (LengthOf(method) == *agreed) {
        noise.set_spread(spread *
                         Steadying(absl::Nanoseconds(noise.length_ns()), LengthOf(method)));
      }
    }
    if (!noise.has_spread()) return std::nullopt;
    if (known_.has_spread() && !disagreed) noise.set_spread((noise.spread() + known_.spread()) / 2);
    return noise;
  }

 private:
  static bool IsOpen(const JudgedCell& one) { return one.cell.inconclusive(); }
  static bool IsFlagged(const JudgedCell& one) {
    return one.cell.verdict() == v1::VERDICT_SLOWER && !one.cell.exact();
  }

  // How many times steadier a launch of `longer` is taken to be.
  static double Steadying(absl::Duration shorter, absl::Duration longer) {
    if (shorter == absl::ZeroDuration() || longer == absl::ZeroDuration()) return 1;
    return std::sqrt(absl::FDivDuration(longer, shorter));
  }

  const v1::Method& FirstMethod() const { return rounds_.seen().front().launch->method(); }

  bool IsRechecking() const { return rounds_.seen().back().launch->recheck(); }

  // Its share of a launch.
  absl::Duration CostOf(absl::Duration length) const {
    return suite_.start / std::min(suite_.batch, suite_.listed.size()) +
           length * suite_.lengths_spent;
  }

  // The rounds of `length` that a first look of `other` costs as much as.
  double PriceOf(absl::Duration other, absl::Duration length) const {
    return kPacedLooks.front() *
           (other == length ? 1 : absl::FDivDuration(CostOf(other), CostOf(length)));
  }

  // Where it is not yet known which metrics it has.
  double UsualLimit() const {
    v1::Subject subject;
    subject.set_benchmark(listed_);
    return std::log1p(ThresholdFor(subject, judging_.options).relative());
  }

  std::optional<double> KnownSpread(const v1::Method& method) const {
    if (method.at_once())
      return known_.has_spread_at_once() ? std::optional(known_.spread_at_once()) : std::nullopt;
    if (!known_.has_spread()) return std::nullopt;
    return known_.spread() / Steadying(absl::Nanoseconds(known_.length_ns()), LengthOf(method));
  }

  absl::Duration FirstLength() const {
    absl::Duration length = suite_.lengths.shortest;
    if (length == absl::ZeroDuration()) return length;
    // Measuring costs next to nothing until it takes about as long as starting.
    while (length * kLengthStep <= suite_.lengths.steady &&
           CostOf(length * kLengthStep) <= 2 * CostOf(absl::ZeroDuration()))
      length *= kLengthStep;
    length = std::clamp(absl::Nanoseconds(known_.length_ns()), length, suite_.lengths.longest);
    const absl::Duration longer = length * kLengthStep;
    const double rounds = RoundsFor(KnownSpread(MethodOf(length)).value_or(0), UsualLimit());
    const bool lengthens = !known_.has_spread_at_once() && longer <= suite_.lengths.longest &&
                           rounds > kGainToLengthen * PriceOf(longer, length) &&
                           !StartsSlowly(suite_);
    return lengthens ? longer : length;
  }

  // A benchmark that is known to be steady needs only the fewest rounds that have an interval. One
  // that is known to be noisy skips the looks that could not settle it.
  uint32_t FirstLook(const v1::Method& method) const {
    const std::optional<double> spread = KnownSpread(method);
    if (!spread || suite_.has_layouts) return kPacedLooks.front();
    if (*spread <= UsualLimit() / 2) return kFewestRounds;
    const double rounds = std::min<double>(RoundsFor(*spread, UsualLimit()) / 2, kPacedLooks[2]);
    return *std::ranges::lower_bound(kPacedLooks, static_cast<uint32_t>(rounds));
  }

  bool IsLook(uint32_t rounds, const v1::Method& method) const {
    const uint32_t first = FirstLook(method);
    return rounds == first || rounds >= kPacedLooks.back() ||
           (rounds > first && std::ranges::binary_search(kPacedLooks, rounds));
  }

  uint32_t NextLook(uint32_t rounds, const v1::Method& method) const {
    if (rounds >= kPacedLooks.back()) return rounds + 1;
    return rounds < FirstLook(method) ? FirstLook(method)
                                      : *std::ranges::upper_bound(kPacedLooks, rounds);
  }

  // The shortest that has been found to agree with a long one.
  std::optional<absl::Duration> AgreedLength() const {
    std::optional<absl::Duration> agreed;
    for (const v1::Method& method : methods_) {
      const absl::Duration length = LengthOf(method);
      if (method.at_once() || (agreed && *agreed < length)) continue;
      if (rounds_.CountRounds(method).whole >= kProbeRounds &&
          AgreementOf(rounds_, judging_, suite_, length) == Agreement::kAgrees)
        agreed = length;
    }
    return agreed;
  }

  absl::Duration CheckLength(absl::Duration length) const {
    const absl::Duration share =
        known_.length_ns() > 0
            ? absl::ZeroDuration()
            : kCheckingTime / suite_.lengths_spent / static_cast<double>(suite_.listed.size());
    return std::min(std::max({length * kLengthStep, suite_.lengths.check,
                              absl::Trunc(share, absl::Milliseconds(1))}),
                    suite_.lengths.longest);
  }

  Need Probe(const v1::Method& method, uint32_t whole) const {
    const absl::Duration length = LengthOf(method);
    if (whole < kProbeRounds) return More(method, kProbeRounds - whole);
    const Agreement agreement = AgreementOf(rounds_, judging_, suite_, length);
    if (agreement == Agreement::kNeedsRounds) return More(method, 2 * kProbeRounds - whole);
    if (agreement == Agreement::kDisagrees)
      return More(MethodOf(length * kLengthStep), kProbeRounds);
    Need need = More(method, 1);
    need.method = MethodOf(CheckLength(length));
    need.method.set_check(true);
    need.expected_rounds += absl::FDivDuration(CostOf(CheckLength(length)), CostOf(length));
    return need;
  }

  std::vector<JudgedCell> Judged(const v1::Method& method, bool recheck) const {
    std::vector<JudgedCell> cells;
    for (const auto& [subject, arm, evidence] : rounds_.Comparands(judging_, method, recheck))
      cells.push_back({subject, arm, Judge(*subject, evidence, judging_.options)});
    return cells;
  }

  Noisiness NoisinessOf(const v1::Method& method) const {
    Noisiness worst{.limit = UsualLimit()};
    for (const auto& [subject, arm, evidence] : rounds_.Comparands(judging_, method)) {
      const v1::Threshold threshold = ThresholdFor(*subject, judging_.options);
      const double limit = std::log1p(
          threshold.has_relative() ? threshold.relative()
                                   : threshold.nanoseconds() / std::max(evidence.base.median, 1.0));
      const double spread = SpreadOf(evidence).value_or(0);
      if (RoundsFor(spread, limit) > worst.rounds)
        worst = {spread, RoundsFor(spread, limit), limit};
    }
    return worst;
  }

  // False if every open interval would still be far too wide after the usual most rounds.
  bool MaySettle(const v1::Method& method, uint32_t whole) const {
    constexpr double kMargin = 1.5;
    if (whole < kPacedLooks[2] || suite_.has_layouts || IsRechecking()) return true;
    return std::ranges::any_of(Judged(method, /*recheck=*/false), [&](const JudgedCell& one) {
      const v1::Cell& cell = one.cell;
      if (!IsOpen(one) || cell.ratio_low() <= 0) return IsOpen(one);
      const double reach = std::log(cell.ratio_high() / cell.ratio_low()) / 2 *
                           std::sqrt(static_cast<double>(whole) / kUsualMostRounds);
      return reach <= kMargin * std::max(std::abs(std::log(cell.ratio())), 2 * UsualLimit());
    });
  }

  bool CanGoOn(const v1::Method& method, const BenchmarkRounds::Count& count) const {
    if (count.whole < kUsualMostRounds)
      return count.spent < kCheap || MaySettle(method, count.whole);
    return count.whole < kPacedLooks.back() && !suite_.has_layouts && count.spent < kCheap &&
           NoisinessOf(method).rounds < kHopeless;
  }

  Need ToNextLook(const v1::Method& method) const {
    const uint32_t whole = rounds_.CountRounds(method).whole;
    return More(method, NextLook(whole, method) - whole);
  }

  Need BackToBack() const { return ToNextLook(rounds_.LastBackToBack()); }

  // In rounds of the length `unit`.
  double RoundsLeft(const v1::Method& method, absl::Duration unit) const {
    const uint32_t whole = rounds_.CountRounds(method).whole;
    double rounds = NoisinessOf(method).rounds;
    // So few rounds tell little of the noise.
    if (whole <= kProbeRounds)
      rounds = (rounds + RoundsFor(KnownSpread(method).value_or(0), UsualLimit())) / 2;
    return std::max<double>(rounds - whole, NextLook(whole, method) - whole) *
           PriceOf(LengthOf(method), unit) / kPacedLooks.front();
  }

  // Another method that is likely to settle it sooner: one that has done better, or else a new one.
  std::optional<Need> Quicker(const v1::Method& method, uint32_t whole) const {
    const absl::Duration length = LengthOf(method);
    const double left = RoundsLeft(method, length);
    const bool may_share =
        suite_.can_share_core(listed_) && MayShareCore(rounds_, judging_, suite_);
    const absl::Duration longer = length * kLengthStep;
    bool has_lengthened = false;
    for (const v1::Method& other : methods_) {
      if (LengthOf(other) < *AgreedLength() || (other.at_once() && !may_share)) continue;
      has_lengthened =
          has_lengthened || (other.at_once() == method.at_once() && LengthOf(other) != length);
      if (rounds_.CountRounds(other).whole >= kFewestRounds &&
          kGainToReturn * RoundsLeft(other, length) < left)
        return ToNextLook(other);
    }
    // Any shorter, and the arms would take turns, and not meet the same moments.
    const absl::Duration shared = std::max(length, suite_.lengths.shortest * 2);
    if (may_share && std::ranges::none_of(methods_, &v1::Method::at_once) &&
        left > PriceOf(shared, length))
      return ToNextLook(MethodOf(shared, /*at_once=*/true));
    // A batch of another length would pay a slow start again.
    if (whole == kProbeRounds || has_lengthened || StartsSlowly(suite_) || longer == length ||
        longer > suite_.lengths.longest || left <= kGainToLengthen * PriceOf(longer, length))
      return std::nullopt;
    return ToNextLook(MethodOf(longer, method.at_once()));
  }

  Need Recheck(const v1::Method& method) const {
    const BenchmarkRounds::Count count = rounds_.CountRounds(method, /*recheck=*/true);
    const bool is_look = IsLook(count.whole, method);
    const bool is_open = std::ranges::any_of(
        Cells(), [](const JudgedCell& one) { return one.cell.rechecked() && IsOpen(one); });
    if (count.launched >= 2 * count.whole + kProbeRounds ||
        (is_look && !(is_open && CanGoOn(method, count))))
      return {};
    Need need = More(method, NextLook(count.whole, method) - count.whole);
    need.recheck = true;
    need.had_look = is_look;
    need.expected_rounds = need.rounds;
    return need;
  }

  Need More(const v1::Method& method, uint32_t more) const {
    const BenchmarkRounds::Count count = rounds_.CountRounds(method);
    Need need{.method = MethodOf(LengthOf(method), method.at_once()), .rounds = more};
    const v1::Method& alike = count.whole < 2 && !methods_.empty() ? methods_.back() : method;
    const double all =
        std::clamp<double>(NoisinessOf(alike).rounds, kPacedLooks.front(), kUsualMostRounds);
    need.expected_rounds = std::max<double>(more, all - count.whole);
    need.round_time = count.launched > 0 ? count.spent / count.launched
                                         : CostOf(LengthOf(method)) * judging_.arms;
    return need;
  }

  const BenchmarkRounds& rounds_;
  const Judging& judging_;
  const results::PacedSuite& suite_;
  const std::string& listed_;
  const std::vector<v1::Method> methods_;
  v1::KnownNoise known_;
};

}  // namespace

Need NeedOf(const Standing& benchmark, bool may_add_rounds) {
  return Rule(benchmark).Decide(may_add_rounds);
}

std::vector<JudgedCell> CellsOf(const Standing& benchmark) { return Rule(benchmark).Cells(); }

std::optional<v1::KnownNoise> NoiseIn(const Standing& benchmark) { return Rule(benchmark).Noise(); }

bool StartsSlowly(const results::PacedSuite& suite) {
  return suite.batch > 1 && suite.start > suite.lengths.shortest * suite.lengths_spent * 16;
}

}  // namespace perflab::analyzer
