#include "analyzer/pacing/method_choice.h"

#include <algorithm>

#include "analyzer/pacing/method_validity.h"
#include "model/measuring_method.h"
#include "model/round_schedule.h"

namespace perflab::analyzer {
namespace {

using model::LengthOf;
using model::MethodOf;

// What a small suite may spend on checking, on each arm, so as to use longer launches for it.
constexpr absl::Duration kCheckingTime = absl::Seconds(2);
// Most noise is drift between a round's launches, which longer ones do not lessen. So they are
// tried only where that costs little beside what is left.
constexpr double kGainToLengthen = 6;
// At once they do lessen it, though an attempt seldom ends at its first decision point.
constexpr double kGainToShareLonger = 2;
// Noise is measured roughly, and a close call must not send a benchmark back and forth.
constexpr double kGainToReturn = 1.3;

}  // namespace

absl::Duration MethodChoice::FirstLength() const {
  absl::Duration length = suite_.lengths.shortest;
  if (length == absl::ZeroDuration()) return length;
  // Measuring costs next to nothing until it takes about as long as starting.
  while (length * kLengthStep <= suite_.lengths.steady &&
         forecast_.CostOf(length * kLengthStep) <= 2 * forecast_.CostOf(absl::ZeroDuration()))
    length *= kLengthStep;
  const v1::KnownNoise& known = forecast_.known();
  while (length < absl::Nanoseconds(known.length_ns()) &&
         length * kLengthStep <= suite_.lengths.longest)
    length *= kLengthStep;
  const double rounds = forecast_.KnownRounds(MethodOf(length)).value_or(0);
  const bool lengthens = !known.has_spread_at_once() && IsWorthLengthening(length, rounds);
  return lengthens ? length * kLengthStep : length;
}

absl::Duration MethodChoice::CheckLength(absl::Duration length) const {
  const absl::Duration share =
      forecast_.known().length_ns() > 0
          ? absl::ZeroDuration()
          : kCheckingTime / suite_.lengths_spent / static_cast<double>(suite_.listed.size());
  return std::min(std::max({length * kLengthStep, suite_.lengths.check,
                            absl::Trunc(share, absl::Milliseconds(1))}),
                  suite_.lengths.longest);
}

// Not after a slow start, which a batch of another length would pay again.
bool MethodChoice::IsWorthLengthening(absl::Duration length, double rounds_left) const {
  const absl::Duration longer = length * kLengthStep;
  return longer > length && longer <= suite_.lengths.longest && !StartsSlowly(suite_) &&
         rounds_left > kGainToLengthen * forecast_.PriceOf(longer, length);
}

absl::Duration MethodChoice::FirstSharedLength(absl::Duration length) const {
  const absl::Duration shared = forecast_.ShortestSharedLength(length);
  const absl::Duration longer = shared * kLengthStep;
  const double rounds = forecast_.KnownRounds(MethodOf(shared, /*at_once=*/true)).value_or(0);
  const bool lengthens = !StartsSlowly(suite_) && longer <= suite_.lengths.longest &&
                         rounds > kGainToShareLonger * forecast_.PriceOf(longer, shared);
  return lengthens ? longer : shared;
}

// The first method at once, or one that is longer than those so far, if it is cheap to try.
std::optional<v1::Method> MethodChoice::NewShared(absl::Duration length, double rounds_left) const {
  absl::Duration tried;
  for (const v1::Method& method : benchmark_.rounds.Methods()) {
    if (method.at_once()) tried = std::max(tried, LengthOf(method));
  }
  const bool is_first = tried == absl::ZeroDuration();
  const absl::Duration shared = is_first ? FirstSharedLength(length) : tried * kLengthStep;
  if (shared > suite_.lengths.longest || (!is_first && StartsSlowly(suite_))) return std::nullopt;
  // A launch that is made anyway costs no start.
  const double price =
      benchmark_.may_join_shared
          ? model::kPacedRoundSchedule.front() *
                absl::FDivDuration(shared * suite_.lengths_spent, forecast_.CostOf(length))
          : forecast_.PriceOf(shared, length);
  if (rounds_left <= (is_first ? 1 : kGainToShareLonger) * price) return std::nullopt;
  return MethodOf(shared, /*at_once=*/true);
}

std::optional<v1::Method> MethodChoice::Quicker(const v1::Method& method) const {
  const BenchmarkRounds& rounds = benchmark_.rounds;
  const absl::Duration length = LengthOf(method);
  const absl::Duration agreed = AgreedLength(benchmark_).value_or(length);
  const bool may_share =
      suite_.can_share_core(benchmark_.listed) && MayShareCore(rounds, benchmark_.criteria, suite_);
  std::optional<v1::Method> better;
  double left = forecast_.RoundsLeft(method, length);
  bool has_lengthened = false;
  for (const v1::Method& other : rounds.Methods()) {
    if (LengthOf(other) < agreed || (other.at_once() && !may_share)) continue;
    has_lengthened = has_lengthened || (!other.at_once() && LengthOf(other) != length);
    if (rounds.CountRounds(other).whole < kFewestRounds) continue;
    if (const double own = kGainToReturn * forecast_.RoundsLeft(other, length); own < left) {
      better = other;
      left = own;
    }
  }
  if (may_share) {
    if (auto shared = NewShared(length, left)) return shared;
  }
  if (better) return better;
  const bool has_only_probed = rounds.CountRounds(method).whole == kProbeRounds;
  if (has_only_probed || method.at_once() || has_lengthened || !IsWorthLengthening(length, left))
    return std::nullopt;
  return MethodOf(length * kLengthStep);
}

}  // namespace perflab::analyzer
