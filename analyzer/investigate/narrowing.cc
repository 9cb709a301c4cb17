#include "analyzer/investigate/narrowing.h"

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

std::vector<double> PriorsOf(std::span<const v1::Revision> line, const Part& part,
                             const Knowledge& knowledge) {
  std::vector<double> priors;
  for (size_t at = part.low + 1; at <= part.high; ++at) {
    const auto found = knowledge.priors.find(line[at].id());
    priors.push_back(found == knowledge.priors.end() ? 1 : found->second);
  }
  return priors;
}

}  // namespace

absl::StatusOr<Shown> AskAfresh(Question question, Knowledge& knowledge, Prober& prober) {
  question.repeat = knowledge.times_asked[{question.aim, question.base, question.diff}]++;
  ASSIGN_OR_RETURN(Shown shown, prober.Ask(question));
  if (!shown.programs[0].empty()) knowledge.programs[question.base] = shown.programs[0];
  if (!shown.programs[1].empty()) knowledge.programs[question.diff] = shown.programs[1];
  if (shown.kind == Shown::Kind::kUntestable) knowledge.untestable.insert(question.diff);
  if (shown.kind == Shown::Kind::kUntestableBase) knowledge.untestable.insert(question.base);
  return shown;
}

v1::Range RangeOf(std::span<const v1::Revision> line, const Part& part) {
  v1::Range range;
  range.set_base(line[part.low].id());
  range.set_first(line[part.low + 1].id());
  range.set_last(line[part.high].id());
  return range;
}

Narrowing::Narrowing(std::span<const v1::Revision> line, const Part& part, Knowledge& knowledge,
                     Prober& prober)
    : line_(line),
      part_(part),
      knowledge_(knowledge),
      prober_(prober),
      // Even an exact metric moves a little from one commit to the next.
      spread_(std::max(knowledge.spread, part.size.estimate / 30)),
      odds_(PriorsOf(line, part, knowledge), part.size.estimate, spread_) {
  std::map<size_t, double> levels;
  for (size_t position = 0; position <= part.high - part.low; ++position) {
    const auto stored = knowledge.stored_levels.find(IdAt(position));
    if (stored != knowledge.stored_levels.end()) levels[position] = stored->second;
  }
  odds_.ObserveLevels(levels);
}

void Narrowing::Observe(const Part& tested, const Shown& shown) {
  odds_.Observe(tested.low - part_.low, tested.high - part_.low, shown.rounds);
  if (tested.low != part_.low) return;
  std::ranges::copy(shown.rounds, std::back_inserter(rounds_[tested.high - tested.low]));
}

// Empty where it is not known, or tells nothing since both ends have the same.
std::string Narrowing::ProgramsAt(size_t position) const {
  const auto at = [&](size_t own) {
    const auto found = knowledge_.programs.find(IdAt(own));
    return found == knowledge_.programs.end() ? std::string() : found->second;
  };
  const std::string first = at(0);
  const std::string last = at(part_.high - part_.low);
  return first.empty() || last.empty() || first == last ? "" : at(position);
}

std::vector<double> Narrowing::Cumulative() const {
  CulpritOdds odds = odds_;
  std::pair<size_t, std::string> previous;
  for (size_t position = 0; position <= part_.high - part_.low; ++position) {
    std::string programs = ProgramsAt(position);
    if (programs.empty()) continue;
    if (programs == previous.second) odds.Scale(previous.first, position, kOddsOfSamePrograms);
    previous = {position, std::move(programs)};
  }
  return odds.Cumulative();
}

std::vector<size_t> Narrowing::Boundaries() const {
  const size_t last = part_.high - part_.low;
  std::vector<size_t> boundaries;
  for (size_t position = 0; position <= last; ++position) {
    if (position == 0 || position == last || !knowledge_.untestable.contains(IdAt(position)))
      boundaries.push_back(position);
  }
  return boundaries;
}

Part Narrowing::Suspected() const {
  constexpr double kTail = 0.005;
  const std::vector<double> cumulative = Cumulative();
  const auto past = [&](double share) {
    return part_.low + (std::ranges::upper_bound(cumulative, share) - cumulative.begin());
  };
  return {past(kTail) - 1, past(1 - kTail), part_.size};
}

// The most is learnt where the odds are even. A commit that is built already is worth a little
// less than that, and one beside a broken commit is likely broken too.
size_t Narrowing::ChooseProbe(std::span<const double> cumulative,
                              std::span<const size_t> boundaries) const {
  constexpr double kWorthOfBuilt = 0.15;
  constexpr double kCostOfBrokenNeighbour = 0.2;
  constexpr double kCostOfUnlikely = 0.1;
  const auto cost = [&](size_t index) {
    const size_t position = boundaries[index];
    const double unevenness = std::abs(cumulative[position] - 0.5);
    if (unevenness > 0.4) return 1 + unevenness;
    if (rounds_.contains(position)) return unevenness - kWorthOfBuilt;
    const bool beside_broken = boundaries[index + 1] - boundaries[index - 1] > 2;
    return unevenness + (beside_broken ? kCostOfBrokenNeighbour : 0) +
           (knowledge_.priors.contains(IdAt(position)) ? kCostOfUnlikely : 0);
  };
  size_t best = 1;
  for (size_t index = 2; index + 1 < boundaries.size(); ++index) {
    if (cost(index) < cost(best)) best = index;
  }
  return boundaries[best];
}

// Short probes waste the fewest launches, but visit more commits, which matters if builds are slow.
uint32_t Narrowing::RoundsOfProbe() const {
  const double noise = std::pow(spread_ / part_.size.estimate, 2);
  const double rounds = std::min<double>(
      std::clamp(knowledge_.rounds_per_build / 2, kCheapRounds * noise, kSureRounds * noise),
      kMostProbeRounds);
  const uint32_t step = knowledge_.rounds_step;
  return step * static_cast<uint32_t>(std::ceil(rounds / step));
}

Question Narrowing::ProbeAt(size_t position) const {
  Question question{v1::Experiment::AIM_NARROW, IdAt(0), IdAt(position), RoundsOfProbe()};
  if (knowledge_.programs.contains(IdAt(position))) return question;
  std::set<std::string> known;
  for (size_t other = 0; other <= part_.high - part_.low; ++other) known.insert(ProgramsAt(other));
  known.erase("");
  question.known_programs.assign(known.begin(), known.end());
  return question;
}

Size Narrowing::Pooled(size_t position) const {
  constexpr double kStandardErrors = 4;
  const std::vector<double>& rounds = rounds_.at(position);
  const double centre = statistics::Median(rounds);
  const double reach = kStandardErrors * knowledge_.spread / std::sqrt(rounds.size());
  return {centre, centre - reach, centre + reach};
}

// True if a commit is surely like neither end, so that there is more than one change.
bool Narrowing::IsNeitherLevel(const Size& size) const {
  const double room = std::min(part_.size.estimate, knowledge_.least) / 5;
  const auto excludes = [&](double level) {
    return size.low - room > level || size.high + room < level;
  };
  return excludes(0) && excludes(part_.size.estimate);
}

Narrowing::Result Narrowing::Split(size_t position, const Size& first) const {
  const Size& whole = part_.size;
  Part before{part_.low, part_.low + position, first};
  Part after{before.high,
             part_.high,
             {whole.estimate - first.estimate, whole.low - first.high, whole.high - first.low}};
  for (const auto& [other, rounds] : rounds_) {
    const Size size = Pooled(other);
    const auto is_at = [&](double level) {
      return std::max(size.high - level, level - size.low) < knowledge_.least * 0.75 &&
             std::abs(size.estimate - level) < knowledge_.least / 4;
    };
    if (other < position && is_at(0)) before.low = part_.low + other;
    if (other > position && is_at(whole.estimate))
      after.high = std::min(after.high, part_.low + other);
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
      return Result{
          Result::Kind::kLikely,
          {{part_.low + boundaries[index - 1], part_.low + boundaries[index], part_.size}}};
    }
    const Part suspected = Suspected();
    if (probes_ == kMostProbes) return Result{Result::Kind::kStopped, {suspected}};
    prober_.Suspect(RangeOf(line_, suspected), suspected.high - suspected.low);
    const size_t position = ChooseProbe(cumulative, boundaries);
    const Part probed{part_.low, part_.low + position};
    ASSIGN_OR_RETURN(Shown shown, AskAfresh(ProbeAt(position), knowledge_, prober_));
    if (shown.kind == Shown::Kind::kUntestable) continue;
    ++probes_;
    if (shown.kind == Shown::Kind::kKnownPrograms) continue;
    if (!shown.measured()) return Result{Result::Kind::kStopped, {suspected}, shown.why};
    Observe(probed, shown);
    if (!IsNeitherLevel(Pooled(position)) || !checked_.insert(position).second) continue;

    ASSIGN_OR_RETURN(shown, AskAfresh({v1::Experiment::AIM_SEARCH, IdAt(0), IdAt(position)},
                                      knowledge_, prober_));
    if (!shown.measured()) continue;
    Observe(probed, shown);
    if (IsNeitherLevel(Pooled(position))) return Split(position, shown.size);
  }
}

}  // namespace perflab::analyzer
