#include "analyzer/matrix/cell_values.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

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
    for (const std::span<const double> process : model::SamplesByProcess(*measurement)) {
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

CellValues PairedValues(std::span<const Observation> base, std::span<const Observation> diff) {
  CellValues values{.basis = v1::BASIS_ROUNDS, .base = ValuesOf(base), .diff = ValuesOf(diff)};
  values.base.tested.clear();
  values.diff.tested.clear();
  const auto diff_rounds = ByRound(diff);
  for (const auto& [round, in_base] : ByRound(base)) {
    const auto in_diff = diff_rounds.find(round);
    if (in_diff == diff_rounds.end()) continue;
    values.base.tested.push_back(ValuesOf(in_base).median);
    values.diff.tested.push_back(ValuesOf(in_diff->second).median);
    if (const uint32_t layout = in_base.front().launch->layout(); layout != 0)
      values.layouts.push_back(layout);
  }
  return values;
}

CellValues UnpairedValues(std::span<const Observation> base, std::span<const Observation> diff) {
  CellValues values{.base = ValuesOf(base), .diff = ValuesOf(diff)};
  if (std::min(values.base.tested.size(), values.diff.tested.size()) >= kFewestLaunches) {
    values.basis = v1::BASIS_LAUNCHES;
    return values;
  }
  values.base.launches = values.base.tested;
  values.diff.launches = values.diff.tested;
  if (values.base.samples.empty() || values.diff.samples.empty()) {
    values.basis = v1::BASIS_SUMMARY;
  } else {
    values.basis = v1::BASIS_SAMPLES;
    values.base.tested = values.base.samples;
    values.diff.tested = values.diff.samples;
  }
  return values;
}

}  // namespace perflab::analyzer
