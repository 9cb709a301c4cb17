// How launches become points: one value for each series and revision. No I/O.
#pragma once

#include <map>

#include "absl/container/inlined_vector.h"
#include "perflab/v1/series.pb.h"

namespace perflab::results {

// Points::spreads counts in these shares of a value.
constexpr double kSpreadUnit = 1e-3;

// The launches that make one point.
struct PooledMedians {
  uint32_t circumstances = 0;
  bool disturbed = false;
  absl::InlinedVector<double, 1> medians;  // Never empty.
  uint32_t sample_spread = 0;              // Of the first launch.
};

// By subject.
using MediansBySubject = std::map<uint32_t, PooledMedians>;

v1::Circumstances CircumstancesOf(const v1::Launch& launch);

// Of a whole launch, whose circumstances have this index.
MediansBySubject MediansBySubjectOf(const v1::Launch& launch, uint32_t circumstances);

// Only like launches are pooled: those of the newest circumstances, and quiet ones if there are
// any.
void PoolWithEarlier(uint32_t subject, PooledMedians newer, MediansBySubject& pools);

v1::Points ToPoints(const MediansBySubject& pools);
// `points` must be well formed, as stored.
MediansBySubject FromPoints(const v1::Points& points);

// True if its lists agree in length, and its circumstances are under `circumstances`.
bool IsWellFormed(const v1::Points& points, int circumstances);

inline bool HasSubject(const v1::PlatformSeries& platform, uint32_t subject) {
  const std::string& bits = platform.subjects();
  return subject / 8 < bits.size() &&
         (static_cast<unsigned char>(bits[subject / 8]) >> subject % 8 & 1U) != 0;
}

void AddSubject(uint32_t subject, v1::PlatformSeries& platform);

}  // namespace perflab::results
