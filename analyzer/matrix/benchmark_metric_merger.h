#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

// Rewrites a comparison so that what is the same has one subject: one name, unit and direction.
// The comparison then refers to launches that this object owns.
class UnifiedSubjects {
 public:
  explicit UnifiedSubjects(Comparison& comparison);
  UnifiedSubjects(const UnifiedSubjects&) = delete;
  UnifiedSubjects& operator=(const UnifiedSubjects&) = delete;

  // What was paired or converted.
  const std::vector<std::string>& notes() const { return notes_; }

  // The subject as the platform's base, or else its diff, has it.
  v1::Subject OwnSubject(size_t platform, const v1::Subject& unified) const;

  // Gives a cell the names that its sides have.
  void NameSides(const v1::Subject& unified, v1::Cell& cell) const;

 private:
  struct Target {
    uint32_t subject;
    double scale;
  };

  void Redirect(const v1::Launch*& launch);
  void WriteNotes(const Comparison& comparison);

  std::map<uint32_t, v1::Subject> originals_;
  std::map<uint32_t, Target> targets_;  // Of those that are another subject.
  // By platform and unified subject, where either has changed: each side's own, or 0.
  std::map<std::pair<size_t, uint32_t>, BySide<uint32_t>> own_;
  std::deque<v1::Launch> rewritten_;
  std::vector<std::string> notes_;
};

}  // namespace perflab::analyzer
