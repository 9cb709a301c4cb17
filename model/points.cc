#include "model/points.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/launch_encoding.h"

namespace perflab::model {
namespace {

constexpr double kLargestSpread = 4095;

// An entry of Points::launches is twice the count of launches, plus 1 if they were disturbed.
uint32_t PackLaunches(uint32_t count, bool disturbed) { return 2 * count + (disturbed ? 1 : 0); }
uint32_t LaunchCountIn(uint32_t packed) { return packed / 2; }
bool IsDisturbedIn(uint32_t packed) { return packed % 2 == 1; }

struct MedianAndSpread {
  double median;
  uint32_t spread;  // Half the interquartile range, as a share of the median, in kSpreadUnit.
};

MedianAndSpread MedianAndSpreadOf(std::span<const double> values) {
  constexpr size_t kUsualCount = 32;
  absl::InlinedVector<double, kUsualCount> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const size_t count = sorted.size();
  const double centre = std::midpoint(sorted[(count - 1) / 2], sorted[count / 2]);
  const double spread = sorted[count - 1 - count / 4] / 2 - sorted[count / 4] / 2;
  const double share = centre == 0 ? 0 : spread / std::abs(centre) / kSpreadUnit;
  return {centre, static_cast<uint32_t>(std::min(std::round(share), kLargestSpread))};
}

}  // namespace

v1::Circumstances CircumstancesOf(const v1::Launch& launch) {
  v1::Circumstances circumstances;
  *circumstances.mutable_facts() = launch.facts();
  circumstances.mutable_facts()->clear_host();
  circumstances.mutable_facts()->clear_memory_bytes();
  circumstances.set_suite_commit(launch.suite_commit());
  circumstances.set_imported(launch.purpose() == v1::PURPOSE_IMPORT);
  if (launch.has_method()) *circumstances.mutable_method() = launch.method();
  return circumstances;
}

MediansBySubject MediansBySubjectOf(const v1::Launch& launch, uint32_t circumstances) {
  MediansBySubject pools;
  for (const v1::Measurement& measurement : launch.measurements()) {
    if (measurement.status() != v1::STATUS_OK) continue;
    PooledMedians pool{circumstances, !launch.conditions().disturbance().empty()};
    if (measurement.samples().empty()) pool.medians.push_back(measurement.summary().centre());
    for (const std::span<const double> process : SamplesByProcess(measurement)) {
      const auto [median, spread] = MedianAndSpreadOf(process);
      pool.medians.push_back(median);
      pool.sample_spread = spread;
    }
    PoolWithEarlier(measurement.subject(), std::move(pool), pools);
  }
  return pools;
}

void PoolWithEarlier(uint32_t subject, PooledMedians newer, MediansBySubject& pools) {
  PooledMedians& pool = pools[subject];
  const bool is_first = pool.medians.empty();
  if (!is_first && !pool.disturbed && newer.disturbed) return;
  if (is_first || pool.circumstances != newer.circumstances || pool.disturbed != newer.disturbed) {
    pool = std::move(newer);
  } else {
    pool.medians.insert(pool.medians.end(), newer.medians.begin(), newer.medians.end());
  }
}

v1::Points ToPoints(const MediansBySubject& pools) {
  v1::Points points;
  for (const auto& [subject, pool] : pools) {
    const auto launches = static_cast<uint32_t>(pool.medians.size());
    const auto [value, spread] = MedianAndSpreadOf(pool.medians);
    points.add_subjects(subject);
    points.add_values(value);
    points.add_spreads(launches == 1 ? pool.sample_spread : spread);
    points.add_circumstances(pool.circumstances);
    points.add_launches(PackLaunches(launches, pool.disturbed));
    if (launches > 1) points.mutable_medians()->Add(pool.medians.begin(), pool.medians.end());
  }
  return points;
}

MediansBySubject FromPoints(const v1::Points& points) {
  MediansBySubject pools;
  const double* medians = points.medians().data();
  for (int at = 0; at < points.subjects_size(); ++at) {
    const uint32_t launches = LaunchCountIn(points.launches(at));
    PooledMedians& pool = pools[points.subjects(at)];
    pool = {.circumstances = points.circumstances(at),
            .disturbed = IsDisturbedIn(points.launches(at)),
            .medians = {points.values(at)},
            .sample_spread = points.spreads(at)};
    if (launches == 1) continue;
    pool.medians.assign(medians, medians + launches);
    medians += launches;
  }
  return pools;
}

bool IsWellFormed(const v1::Points& points, int circumstances) {
  const int count = points.subjects_size();
  int64_t medians = 0;
  for (const uint32_t packed : points.launches()) {
    const uint32_t launches = LaunchCountIn(packed);
    if (launches == 0) return false;
    if (launches > 1) medians += launches;
  }
  return points.values_size() == count && points.spreads_size() == count &&
         points.circumstances_size() == count && points.launches_size() == count &&
         points.medians_size() == medians &&
         std::ranges::all_of(points.circumstances(),
                             [&](uint32_t index) { return std::cmp_less(index, circumstances); });
}

void AddSubject(uint32_t subject, v1::PlatformSeries& platform) {
  std::string& bits = *platform.mutable_subjects();
  const size_t at = subject / CHAR_BIT;
  bits.resize(std::max(bits.size(), at + 1));
  bits[at] = static_cast<char>(static_cast<unsigned char>(bits[at]) | (1U << (subject % CHAR_BIT)));
}

}  // namespace perflab::model
