// How launches become points: one value for each series and revision. No I/O.
#pragma once

#include <climits>
#include <map>

#include "absl/container/inlined_vector.h"
#include "perflab/v1/series.pb.h"

namespace perflab::model {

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

// `launch` must be whole, and not a part. `circumstances` is the index of its own.
MediansBySubject MediansBySubjectOf(const v1::Launch& launch, uint32_t circumstances);

// Only like launches are pooled: those of the newest circumstances, and quiet ones if there are
// any.
void PoolWithEarlier(uint32_t subject, PooledMedians newer, MediansBySubject& pools);

v1::Points ToPoints(const MediansBySubject& pools);
// `points` must be well formed, as stored.
MediansBySubject FromPoints(const v1::Points& points);

// True if its lists agree in length, and its circumstances are under `circumstances`.
bool IsWellFormed(const v1::Points& points, int circumstances);

// PlatformSeries::subjects has a bit for each subject's id. No id that it has reaches this.
inline size_t SubjectIdLimit(const v1::PlatformSeries& platform) {
  return CHAR_BIT * platform.subjects().size();
}

inline bool HasSubject(const v1::PlatformSeries& platform, uint32_t subject) {
  if (subject >= SubjectIdLimit(platform)) return false;
  const auto byte = static_cast<unsigned char>(platform.subjects()[subject / CHAR_BIT]);
  return (byte & (1U << (subject % CHAR_BIT))) != 0;
}

void AddSubject(uint32_t subject, v1::PlatformSeries& platform);

}  // namespace perflab::model
