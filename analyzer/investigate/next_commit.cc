#include "analyzer/investigate/next_commit.h"

#include <algorithm>
#include <cmath>
#include "analyzer/statistics/descriptive.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

// A direct test costs as much as several probes, so it waits until it will nearly always pass.
constexpr double kLikelyEnough = 0.95;
constexpr int kMostProbes = 60;
// In units of (spread / step)^2: a probe that is right four times in five, and one that is sure.
constexpr double kCheapRounds = 4;
constexpr double kSureRounds = 36;
constexpr uint32_t kMostProbeRounds = 64;
// Not 0, since a launch may also read files that are no programs.
constexpr double kOddsOfSamePrograms = 1e-3;

std::vector<double> PriorsOf(std::span<const v1::Revision> line, const Segment& segment,
                             const SearchState& state) {
  std::vector<double> priors;
  for (size_t at = segment.low + 1; at <= segment.high; ++at) {
    const auto found = state.priors.find(line[at].id());
    priors.push_back(found == state.priors.end() ? 1 : found->second);
  }
  return priors;
}

}  // namespace

absl::StatusOr<ProbeResult> MeasureAfresh(Probe probe, SearchState& state, Prober& prober) {
  int& times_asked = state.times_asked[{probe.aim, probe.base, probe.diff}];
  probe.repeat = times_asked++;
  ASSIGN_OR_RETURN(ProbeResult measurement, prober.Measure(probe));
  if (!measurement.programs[0].empty()) state.programs[probe.base] = measurement.programs[0];
  if (!measurement.programs[1].empty()) state.programs[probe.diff] = measurement.programs[1];
  if (measurement.kind == ProbeResult::Kind::kUntestable) state.untestable.insert(probe.diff);
  if (measurement.kind == ProbeResult::Kind::kUntestableBase) state.untestable.insert(probe.base);
  return measurement;
}

v1::Range RangeOf(std::span<const v1::Revision> line, const Segment& segment) {
  v1::Range range;
  range.set_base(line[segment.low].id());
  range.set_first(line[segment.low + 1].id());
  range.set_last(line[segment.high].id());
  return range;
}

Narrowing::Narrowing(std::span<const v1::Revision> line, const Segment& segment, SearchState& state,
                     Prober& prober)
    : line_(line),
      segment_(segment),
      state_(state),
      prober_(prober),
      // Even an exact metric moves a little from one commit to the next.
      spread_(std::max(state.spread, segment.size.estimate / 30)),
      odds_(PriorsOf(line, segment, state), segment.size.estimate, spread_) {
  std::map<size_t, double> levels;
  for (size_t position = 0; position <= segment.high - segment.low; ++position) {
    const auto stored = state.stored_levels.find(IdAt(position));
    if (stored != state.stored_levels.end()) levels[position] = stored->second;
  }
  odds_.ObserveLevels(levels);
}

void Narrowing::Observe(const Segment& tested, const ProbeResult& measurement) {
  odds_.Observe(tested.low - segment_.low, tested.high - segment_.low, measurement.rounds);
  if (tested.low != segment_.low) return;
  std::ranges::copy(measurement.rounds, std::back_inserter(rounds_[tested.high - tested.low]));
}

// Empty where it is not known, or tells nothing since both ends have the same.
std::string Narrowing::ProgramsAt(size_t position) const {
  const auto at = [&](size_t own) {
    const auto found = state_.programs.find(IdAt(own));
    return found == state_.programs.end() ? std::string() : found->second;
  };
  const std::string first = at(0);
  const std::string last = at(segment_.high - segment_.low);
  return first.empty() || last.empty() || first == last ? "" : at(position);
}

std::vector<double> Narrowing::Cumulative() const {
  CulpritOdds odds = odds_;
  size_t previous_position = 0;
  std::string previous_programs;
  for (size_t position = 0; position <= segment_.high - segment_.low; ++position) {
    std::string programs = ProgramsAt(position);
    if (programs.empty()) continue;
    if (programs == previous_programs) odds.Scale(previous_position, position, kOddsOfSamePrograms);
    previous_position = position;
    previous_programs = std::move(programs);
  }
  return odds.Cumulative();
}

std::vector<size_t> Narrowing::Boundaries() const {
  const size_t last = segment_.high - segment_.low;
  std::vector<size_t> boundaries;
  for (size_t position = 0; position <= last; ++position) {
    if (position == 0 || position == last || !state_.untestable.contains(IdAt(position)))
      boundaries.push_back(position);
  }
  return boundaries;
}

Segment Narrowing::Suspected() const {
  constexpr double kTail = 0.005;
  const std::vector<double> cumulative = Cumulative();
  const auto past = [&](double share) {
    return segment_.low + (std::ranges::upper_bound(cumulative, share) - cumulative.begin());
  };
  return {past(kTail) - 1, past(1 - kTail), segment_.size};
}

// The most is learnt where the odds are even. A commit that is built already is worth a little
// less than that, and one beside a broken commit is likely broken too.
size_t Narrowing::ChooseProbe(std::span<const double> cumulative,
                              std::span<const size_t> boundaries) const {
  constexpr double kWorthOfBuilt = 0.15;
  constexpr double kCostOfBrokenNeighbour = 0.2;
  constexpr double kCostOfUnlikely = 0.1;
  constexpr double kMostUsefulUnevenness = 0.4;
  const auto cost = [&](size_t index) {
    const size_t position = boundaries[index];
    const double unevenness = std::abs(cumulative[position] - 0.5);
    if (unevenness > kMostUsefulUnevenness) return 1 + unevenness;
    if (rounds_.contains(position)) return unevenness - kWorthOfBuilt;
    const bool beside_broken = boundaries[index + 1] - boundaries[index - 1] > 2;
    return unevenness + (beside_broken ? kCostOfBrokenNeighbour : 0) +
           (state_.priors.contains(IdAt(position)) ? kCostOfUnlikely : 0);
  };
  size_t best = 1;
  for (size_t index = 2; index + 1 < boundaries.size(); ++index) {
    if (cost(index) < cost(best)) best = index;
  }
  return boundaries[best];
}

// Short probes waste the fewest launches, but visit more commits, which matters if builds are slow.
uint32_t Narrowing::RoundsOfProbe() const {
  const double noise = std::pow(spread_ / segment_.size.estimate, 2);
  const double rounds = std::min<double>(
      std::clamp(state_.rounds_per_build / 2, kCheapRounds * noise, kSureRounds * noise),
      kMostProbeRounds);
  const uint32_t step = state_.rounds_step;
  return step * static_cast<uint32_t>(std::ceil(rounds / step));
}

Probe Narrowing::ProbeAt(size_t position) const {
  Probe probe{v1::Experiment::AIM_NARROW, IdAt(0), IdAt(position), RoundsOfProbe()};
  if (state_.programs.contains(IdAt(position))) return probe;
  std::set<std::string> known;
  for (size_t other = 0; other <= segment_.high - segment_.low; ++other)
    known.insert(ProgramsAt(other));
  known.erase("");
  probe.known_programs.assign(known.begin(), known.end());
  return probe;
}

ChangeSize Narrowing::PooledSizeAt(size_t position) const {
  constexpr double kStandardErrors = 4;
  const std::vector<double>& rounds = rounds_.at(position);
  const double centre = statistics::Median(rounds);
  const double margin = kStandardErrors * state_.spread / std::sqrt(rounds.size());
  return {centre, centre - margin, centre + margin};
}

// True if a commit is surely like neither end, so that there is more than one change.
bool Narrowing::IsLikeNeitherEnd(const ChangeSize& size) const {
  const double tolerance = std::min(segment_.size.estimate, state_.threshold) / 5;
  const auto excludes = [&](double level) {
    return size.low - tolerance > level || size.high + tolerance < level;
  };
  return excludes(0) && excludes(segment_.size.estimate);
}

Narrowing::Result Narrowing::Split(size_t position, const ChangeSize& first) const {
  const ChangeSize& whole = segment_.size;
  Segment before{segment_.low, segment_.low + position, first};
  Segment after{before.high,
                segment_.high,
                {whole.estimate - first.estimate, whole.low - first.high, whole.high - first.low}};
  for (const auto& [other, rounds] : rounds_) {
    const ChangeSize size = PooledSizeAt(other);
    const auto is_at = [&](double level) {
      return std::max(size.high - level, level - size.low) < state_.threshold * 0.75 &&
             std::abs(size.estimate - level) < state_.threshold / 4;
    };
    if (other < position && is_at(0)) before.low = segment_.low + other;
    if (other > position && is_at(whole.estimate))
      after.high = std::min(after.high, segment_.low + other);
  }
  return {Result::Kind::kSeveral, {before, after}};
}

absl::StatusOr<Narrowing::Result> Narrowing::Next() {
  while (true) {
    const std::vector<double> cumulative = Cumulative();
    const std::vector<size_t> boundaries = Boundaries();
    for (size_t index = 1; index < boundaries.size(); ++index) {
      if (cumulative[boundaries[index]] - cumulative[boundaries[index - 1]] < kLikelyEnough)
        continue;
      return Result{Result::Kind::kLikely,
                    {{segment_.low + boundaries[index - 1], segment_.low + boundaries[index],
                      segment_.size}}};
    }
    const Segment suspected = Suspected();
    if (probes_ == kMostProbes) return Result{Result::Kind::kStopped, {suspected}};
    prober_.Suspect(RangeOf(line_, suspected), suspected.high - suspected.low);
    const size_t position = ChooseProbe(cumulative, boundaries);
    const Segment tested{segment_.low, segment_.low + position};
    ASSIGN_OR_RETURN(ProbeResult measurement, MeasureAfresh(ProbeAt(position), state_, prober_));
    if (measurement.kind == ProbeResult::Kind::kUntestable) continue;
    ++probes_;
    if (measurement.kind == ProbeResult::Kind::kKnownPrograms) continue;
    if (!measurement.measured())
      return Result{Result::Kind::kStopped, {suspected}, measurement.why};
    Observe(tested, measurement);
    if (!IsLikeNeitherEnd(PooledSizeAt(position)) || checked_.contains(position)) continue;
    checked_.insert(position);

    ASSIGN_OR_RETURN(
        measurement,
        MeasureAfresh({v1::Experiment::AIM_SEARCH, IdAt(0), IdAt(position)}, state_, prober_));
    if (!measurement.measured()) continue;
    Observe(tested, measurement);
    if (IsLikeNeitherEnd(PooledSizeAt(position))) return Split(position, measurement.size);
  }
}

}  // namespace perflab::analyzer
