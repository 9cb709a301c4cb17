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
// For the time left, while nothing is known of a benchmark's noise.
constexpr double kUsualRounds = 20;
// What a small suite may spend on checking, on each arm, so as to use longer launches for it.
constexpr absl::Duration kCheckingTime = absl::Seconds(2);
// Most noise is drift between a round's launches, which longer ones do not lessen. So they are
// tried only where the trial is small beside what is left.
constexpr double kGainToLengthen = 6;
// At once they do lessen it, though a trial seldom ends at its first look.
constexpr double kGainToShareLonger = 2;
// A known length fades with each job that agrees, so that the fourth tries a step shorter. Else
// every chance disagreement would slow all later jobs.
constexpr double kFading = 0.6;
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
        may_join_shared_(benchmark.may_join_shared),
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
      const bool ends_probe =
          (count.whole == kProbeRounds || count.whole == 2 * kProbeRounds) && !method.at_once();
      if (const auto other = ends_probe ? Quicker(method, count.whole) : std::nullopt)
        return *other;
      const bool probes = count.whole < kProbeRounds && !method.at_once();
      return More(method, (probes ? kProbeRounds : NextLook(count.whole, method)) - count.whole);
    }
    const std::vector<JudgedCell> cells = Judged(method, /*recheck=*/false);
    if (may_add_rounds && !IsRechecking() && std::ranges::any_of(cells, IsOpen) &&
        CanGoOn(method, count, cells)) {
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
    const absl::Duration least =
        disagreed
            ? *agreed
            : std::max(absl::Nanoseconds(known_.length_ns()) * kFading, suite_.lengths.shortest);
    noise.set_length_ns(absl::ToInt64Nanoseconds(least));
    for (const v1::Method& method : methods_) {
      if (LengthOf(method) < *agreed || rounds_.CountRounds(method).whole < kProbeRounds) continue;
      const double spread = NoisinessOf(method).spread;
      if (method.at_once()) {
        noise.set_spread_at_once(
            std::max(spread * SharedSteadying(noise, LengthOf(method)), noise.spread_at_once()));
      } else if (LengthOf(method) == *agreed) {
        noise.set_spread(spread * Steadying(least, LengthOf(method)));
      }
    }
    if (!noise.has_spread()) return std::nullopt;
    if (const auto before = KnownSpread(MethodOf(least)); before && !disagreed)
      noise.set_spread((noise.spread() + *before) / 2);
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

  // Any shorter, and the arms would take turns, and not meet the same moments.
  absl::Duration LeastShared(absl::Duration length) const {
    return std::max(length, suite_.lengths.shortest * 2);
  }

  // At once, noise falls about as fast as launches grow. It is remembered for the shortest.
  double SharedSteadying(const v1::KnownNoise& noise, absl::Duration length) const {
    const absl::Duration least = LeastShared(absl::Nanoseconds(noise.length_ns()));
    return least == absl::ZeroDuration() ? 1 : absl::FDivDuration(length, least);
  }

  const v1::Method& FirstMethod() const { return rounds_.seen().front().launch->method(); }

  bool IsRechecking() const { return rounds_.seen().back().launch->recheck(); }

  // Its share of a launch.
  absl::Duration CostOf(absl::Duration length) const {
    return suite_.start / std::min(suite_.BatchOf(length), suite_.listed.size()) +
           length * suite_.lengths_spent;
  }

  // The rounds of `length` that a first look of `other` costs as much as.
  double PriceOf(absl::Duration other, absl::Duration length) const {
    return kPacedLooks.front() *
           (other == length ? 1 : absl::FDivDuration(CostOf(other), CostOf(length)));
  }

  // Its threshold, as a log ratio.
  double LimitOf(const v1::Subject& subject, double base) const {
    const v1::Threshold threshold = ThresholdFor(subject, judging_.options);
    return std::log1p(threshold.has_relative() ? threshold.relative()
                                               : threshold.nanoseconds() / std::max(base, 1.0));
  }

  // Where it is not yet known which metrics it has.
  double UsualLimit() const {
    v1::Subject subject;
    subject.set_benchmark(listed_);
    return std::log1p(ThresholdFor(subject, judging_.options).relative());
  }

  std::optional<double> KnownSpread(const v1::Method& method) const {
    if (method.at_once()) {
      if (!known_.has_spread_at_once()) return std::nullopt;
      return known_.spread_at_once() / SharedSteadying(known_, LengthOf(method));
    }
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
    while (length < absl::Nanoseconds(known_.length_ns()) &&
           length * kLengthStep <= suite_.lengths.longest)
      length *= kLengthStep;
    const double rounds = RoundsFor(KnownSpread(MethodOf(length)).value_or(0), UsualLimit());
    const bool lengthens = !known_.has_spread_at_once() && IsWorthLengthening(length, rounds);
    return lengthens ? length * kLengthStep : length;
  }

  // Not after a slow start, which a batch of another length would pay again.
  bool IsWorthLengthening(absl::Duration length, double rounds_left) const {
    const absl::Duration longer = length * kLengthStep;
    return longer > length && longer <= suite_.lengths.longest && !StartsSlowly(suite_) &&
           rounds_left > kGainToLengthen * PriceOf(longer, length);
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
      const double limit = LimitOf(*subject, evidence.base.median);
      const double spread = SpreadOf(evidence).value_or(0);
      if (RoundsFor(spread, limit) > worst.rounds)
        worst = {spread, RoundsFor(spread, limit), limit};
    }
    return worst;
  }

  // False if every open interval would still be far too wide after the usual most rounds.
  bool MaySettle(std::span<const JudgedCell> cells, uint32_t whole) const {
    constexpr double kMargin = 1.5;
    if (whole < kPacedLooks[2] || suite_.has_layouts || IsRechecking()) return true;
    return std::ranges::any_of(cells, [&](const JudgedCell& one) {
      const v1::Cell& cell = one.cell;
      if (!IsOpen(one) || cell.ratio_low() <= 0) return IsOpen(one);
      const double reach = std::log(cell.ratio_high() / cell.ratio_low()) / 2 *
                           std::sqrt(static_cast<double>(whole) / kUsualMostRounds);
      const double limit = LimitOf(*one.subject, cell.base());
      return reach <= kMargin * std::max(std::abs(std::log(cell.ratio())), 2 * limit);
    });
  }

  bool CanGoOn(const v1::Method& method, const BenchmarkRounds::Count& count,
               std::span<const JudgedCell> cells) const {
    if (count.whole < kUsualMostRounds)
      return count.spent < kCheap || MaySettle(cells, count.whole);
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
    // One that has outlasted its estimate will likely do so by more.
    return std::max<double>({rounds - whole, 1.0 * NextLook(whole, method) - whole, whole / 2.0}) *
           PriceOf(LengthOf(method), unit) / kPacedLooks.front();
  }

  absl::Duration NextSharedLength(absl::Duration length) const {
    absl::Duration shared;
    for (const v1::Method& method : methods_) {
      if (method.at_once()) shared = std::max(shared, LengthOf(method) * kLengthStep);
    }
    if (shared > absl::ZeroDuration()) return shared;
    shared = LeastShared(length);
    const double rounds =
        RoundsFor(KnownSpread(MethodOf(shared, /*at_once=*/true)).value_or(0), UsualLimit());
    const absl::Duration longer = shared * kLengthStep;
    const bool lengthens = !StartsSlowly(suite_) && longer <= suite_.lengths.longest &&
                           rounds > kGainToShareLonger * PriceOf(longer, shared);
    return lengthens ? longer : shared;
  }

  // Of a first look at once, in rounds of `length`. A launch that is made anyway costs no start.
  double PriceOfSharing(absl::Duration shared, absl::Duration length) const {
    if (!may_join_shared_) return PriceOf(shared, length);
    return kPacedLooks.front() * absl::FDivDuration(shared * suite_.lengths_spent, CostOf(length));
  }

  // Another method that is likely to settle it sooner: one that has done better, or else a new one.
  std::optional<Need> Quicker(const v1::Method& method, uint32_t whole) const {
    const absl::Duration length = LengthOf(method);
    const bool may_share =
        suite_.can_share_core(listed_) && MayShareCore(rounds_, judging_, suite_);
    const v1::Method* best = &method;
    double left = RoundsLeft(method, length);
    bool has_lengthened = false;
    for (const v1::Method& other : methods_) {
      if (LengthOf(other) < *AgreedLength() || (other.at_once() && !may_share)) continue;
      has_lengthened = has_lengthened || (!other.at_once() && LengthOf(other) != length);
      if (rounds_.CountRounds(other).whole < kFewestRounds) continue;
      if (const double own = kGainToReturn * RoundsLeft(other, length); own < left) {
        best = &other;
        left = own;
      }
    }
    const absl::Duration shared = NextSharedLength(length);
    const bool has_shared = std::ranges::any_of(methods_, &v1::Method::at_once);
    // A batch of a second length would pay a slow start again.
    if (may_share && shared <= suite_.lengths.longest && !(has_shared && StartsSlowly(suite_)) &&
        left > (has_shared ? kGainToShareLonger : 1) * PriceOfSharing(shared, length))
      return ToNextLook(MethodOf(shared, /*at_once=*/true));
    if (best != &method) return ToNextLook(*best);
    if (whole == kProbeRounds || method.at_once() || has_lengthened ||
        !IsWorthLengthening(length, left))
      return std::nullopt;
    return ToNextLook(MethodOf(length * kLengthStep));
  }

  Need Recheck(const v1::Method& method) const {
    const BenchmarkRounds::Count count = rounds_.CountRounds(method, /*recheck=*/true);
    const bool is_look = IsLook(count.whole, method);
    const std::vector<JudgedCell> cells = Cells();
    const bool is_open = std::ranges::any_of(
        cells, [](const JudgedCell& one) { return one.cell.rechecked() && IsOpen(one); });
    if (count.launched >= 2 * count.whole + kProbeRounds ||
        (is_look && !(is_open && CanGoOn(method, count, cells))))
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
    const absl::Duration length = LengthOf(method);
    need.round_time =
        count.launched > 0 ? count.spent / count.launched : CostOf(length) * judging_.arms;
    need.expected_rounds =
        std::max<double>(more, ExpectedRounds(method, count.whole, need.round_time) - count.whole);
    if (length > absl::ZeroDuration() && !AgreedLength())
      need.expected_rounds += absl::FDivDuration(CostOf(CheckLength(length)), CostOf(length));
    return need;
  }

  // In all. Its first rounds tell little, so the estimate starts from what is known or usual.
  double ExpectedRounds(const v1::Method& method, uint32_t whole, absl::Duration round_time) const {
    const std::optional<double> known = KnownSpread(method);
    const double before = known ? RoundsFor(*known, UsualLimit()) : kUsualRounds;
    const double own = whole < 2 ? 0 : NoisinessOf(method).rounds;
    // A costly one that is far from settling will be given up.
    const double most = own > 4 * kUsualMostRounds
                            ? std::clamp<double>(absl::FDivDuration(kCheap, round_time),
                                                 kPacedLooks[2], kUsualMostRounds)
                            : kUsualMostRounds;
    const double trust = whole < 2 ? 0 : 1.0 * whole / (whole + kProbeRounds);
    return std::clamp<double>(trust * std::min(own, most) + (1 - trust) * before,
                              kPacedLooks.front(), most);
  }

  const BenchmarkRounds& rounds_;
  const Judging& judging_;
  const results::PacedSuite& suite_;
  const std::string& listed_;
  const bool may_join_shared_;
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
