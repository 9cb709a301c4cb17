#include "analyzer/matrix/cell_values.h"

#include <map>
#include <tuple>

#include <algorithm>
#include <numeric>
#include "analyzer/statistics/descriptive.h"
#include "model/launch_encoding.h"

namespace perflab::analyzer {
namespace {

// Fewer samples keep their order, by which ResultsComparer tells whether two sides are identical.
constexpr int kFewestSorted = 5;

// Attempt, batch and round.
using RoundKey = std::tuple<uint32_t, uint32_t, uint32_t>;

std::map<RoundKey, std::vector<Observation>> ByRound(std::span<const Observation> observations) {
  std::map<RoundKey, std::vector<Observation>> rounds;
  for (const Observation& one : observations) {
    rounds[{one.launch->attempt(), one.launch->batch(), one.launch->round()}].push_back(one);
  }
  return rounds;
}

}  // namespace

SideValues ValuesOf(std::span<const Observation> observations) {
  SideValues side;
  // One process. Everything that follows sorts its samples, which is quick once they are in order.
  if (const v1::Measurement& only = *observations.front().measurement;
      observations.size() == 1 && only.process_sizes().empty() &&
      only.samples_size() >= kFewestSorted) {
    side.samples.assign(only.samples().begin(), only.samples().end());
    statistics::SortValues(side.samples);
    const size_t count = side.samples.size();
    side.median = std::midpoint(side.samples[(count - 1) / 2], side.samples[count / 2]);
    side.tested = {side.median};
    return side;
  }
  for (const auto& [launch, measurement] : observations) {
    if (measurement->samples().empty()) {
      side.summaries.push_back(&measurement->summary());
      side.tested.push_back(measurement->summary().centre());
    }
    for (const std::span<const double> process : results::SamplesByProcess(*measurement)) {
      side.tested.push_back(statistics::Median(process));
      side.samples.insert(side.samples.end(), process.begin(), process.end());
    }
  }
  if (!side.summaries.empty()) side.samples.clear();
  // One launch's median is that of all the samples.
  const bool pooled = !side.samples.empty() && side.tested.size() > 1;
  side.median = statistics::Median(pooled ? side.samples : side.tested);
  return side;
}

Evidence PairedEvidence(std::span<const Observation> base, std::span<const Observation> diff) {
  Evidence evidence{.basis = v1::BASIS_ROUNDS, .base = ValuesOf(base), .diff = ValuesOf(diff)};
  evidence.base.tested.clear();
  evidence.diff.tested.clear();
  const auto diff_rounds = ByRound(diff);
  for (const auto& [round, in_base] : ByRound(base)) {
    const auto in_diff = diff_rounds.find(round);
    if (in_diff == diff_rounds.end()) continue;
    evidence.base.tested.push_back(ValuesOf(in_base).median);
    evidence.diff.tested.push_back(ValuesOf(in_diff->second).median);
    if (const uint32_t layout = in_base.front().launch->layout(); layout != 0)
      evidence.layouts.push_back(layout);
  }
  return evidence;
}

Evidence UnpairedEvidence(std::span<const Observation> base, std::span<const Observation> diff) {
  Evidence evidence{.base = ValuesOf(base), .diff = ValuesOf(diff)};
  if (std::min(evidence.base.tested.size(), evidence.diff.tested.size()) >= kFewestLaunches) {
    evidence.basis = v1::BASIS_LAUNCHES;
    return evidence;
  }
  evidence.base.launches = evidence.base.tested;
  evidence.diff.launches = evidence.diff.tested;
  if (evidence.base.samples.empty() || evidence.diff.samples.empty()) {
    evidence.basis = v1::BASIS_SUMMARY;
  } else {
    evidence.basis = v1::BASIS_SAMPLES;
    evidence.base.tested = evidence.base.samples;
    evidence.diff.tested = evidence.diff.samples;
  }
  return evidence;
}

}  // namespace perflab::analyzer
