#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

// Rewrites a comparison so that each metric of each benchmark has one name, unit and direction.
// The comparison then refers to launches that this object owns.
class BenchmarkMetricMerger {
 public:
  explicit BenchmarkMetricMerger(Comparison& comparison);
  BenchmarkMetricMerger(const BenchmarkMetricMerger&) = delete;
  BenchmarkMetricMerger& operator=(const BenchmarkMetricMerger&) = delete;

  // What was paired or converted.
  const std::vector<std::string>& notes() const { return notes_; }

  // The subject as the platform's base, or else its diff, has it.
  v1::Subject OwnSubject(size_t platform, const v1::Subject& merged) const;

  // Gives a cell the names that its sides have.
  void NameSides(const v1::Subject& merged, v1::Cell& cell) const;

 private:
  struct Target {
    uint32_t subject;
    double scale;
  };

  uint32_t MergedIdOf(uint32_t subject) const;
  void Redirect(const v1::Launch*& launch);
  void WriteNotes(const Comparison& comparison);

  std::map<uint32_t, v1::Subject> originals_;
  std::map<uint32_t, Target> targets_;  // Of those that are another subject.
  // By platform and merged subject, where either has changed: each side's own, or 0.
  std::map<std::pair<size_t, uint32_t>, BySide<uint32_t>> own_;
  std::deque<v1::Launch> rewritten_;
  std::vector<std::string> notes_;
};

}  // namespace perflab::analyzer
