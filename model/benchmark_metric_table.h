#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>

#include "formats/core/result.h"
#include "perflab/v1/result.pb.h"

namespace perflab::model {

inline v1::Direction ToProto(formats::Direction direction) {
  if (direction == formats::Direction::kUnknown) return v1::DIRECTION_UNSPECIFIED;
  return direction == formats::Direction::kLowerIsBetter ? v1::DIRECTION_LOWER_IS_BETTER
                                                         : v1::DIRECTION_HIGHER_IS_BETTER;
}

// Gives each v1::Subject, a benchmark with one of its metrics, an id from 1 in order of first use.
// Not for sharing between threads.
class BenchmarkMetricTable {
 public:
  // The id of what `measurement` is of, new if need be.
  uint32_t Intern(const formats::Measurement& measurement);

  // Restores a subject. Its id must be size() + 1.
  void Append(v1::Subject subject);

  // `id` must be from 1 to size().
  const v1::Subject& Get(uint32_t id) const { return subjects_[id - 1]; }
  uint32_t size() const { return static_cast<uint32_t>(subjects_.size()); }

 private:
  std::deque<v1::Subject> subjects_;
  std::unordered_map<std::string, uint32_t> ids_;
};

}  // namespace perflab::model
