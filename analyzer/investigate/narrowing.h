// Finds the likeliest place of one step in a line of commits, by measuring where most is learnt.
// No I/O.

#pragma once

#include <set>
#include "analyzer/investigate/culprit_odds.h"
#include "analyzer/investigate/prober.h"

namespace perflab::analyzer {

// The commits of a line after `low`, up to `high`, and what they are thought to change.
struct Part {
  size_t low = 0;
  size_t high = 0;
  Size size;
};

// What all parts of one search know, and add to.
struct Knowledge {
  double least = 0;   // The size of the threshold.
  double spread = 0;  // Of one round's size.
  uint32_t rounds_step = 2;
  double rounds_per_build = 0;  // That take as long as one.
  std::map<std::string, double> stored_levels;
  std::map<std::string, double> priors;  // By commit, where that is under 1.
  std::map<std::string, std::string> programs;
  std::set<std::string> untestable;
  std::map<std::tuple<int, std::string, std::string>, int> times_asked;
};

// Asks for fresh rounds, whatever was asked before, and adds to `knowledge`.
absl::StatusOr<Shown> AskAfresh(Question question, Knowledge& knowledge, Prober& prober);

v1::Range RangeOf(std::span<const v1::Revision> line, const Part& part);

// Refers to all that it is given but the part.
class Narrowing {
 public:
  struct Result {
    enum class Kind : uint8_t {
      kLikely,   // One part, in which no commit between the ends can be tested.
      kSeveral,  // Two parts, each with some of the change.
      kStopped,  // One part, which is as far as it got.
    };
    Kind kind = Kind::kLikely;
    std::vector<Part> parts;
    std::string why;  // For kStopped, if it is the lab's doing.
  };

  Narrowing(std::span<const v1::Revision> line, const Part& part, Knowledge& knowledge,
            Prober& prober);

  // Goes on from what it has been told so far.
  absl::StatusOr<Result> Next();

  // Takes in a run of `tested` that was made for another purpose.
  void Observe(const Part& tested, const Shown& shown);

  // The commits that have 99% of the odds.
  Part Suspected() const;

 private:
  std::vector<double> Cumulative() const;
  // The positions, from the part's start, of its ends and of the commits that may be testable.
  std::vector<size_t> Boundaries() const;
  size_t ChooseProbe(std::span<const double> cumulative, std::span<const size_t> boundaries) const;
  uint32_t RoundsOfProbe() const;
  Question ProbeAt(size_t position) const;
  Size Pooled(size_t position) const;
  bool IsNeitherLevel(const Size& size) const;
  Result Split(size_t position, const Size& first) const;

  const std::string& IdAt(size_t position) const { return line_[part_.low + position].id(); }
  std::string ProgramsAt(size_t position) const;

  std::span<const v1::Revision> line_;
  Part part_;
  Knowledge& knowledge_;
  Prober& prober_;
  double spread_;
  CulpritOdds odds_;
  std::map<size_t, std::vector<double>> rounds_;  // By position, against the part's start.
  std::set<size_t> checked_;                      // Positions that were measured until sure.
  int probes_ = 0;
};

}  // namespace perflab::analyzer
