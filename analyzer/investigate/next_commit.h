// Finds the likeliest place of one step in a line of commits, by measuring where most is learnt.
// No I/O.

#pragma once

#include <set>
#include "analyzer/investigate/culprit_odds.h"
#include "analyzer/investigate/prober.h"

namespace perflab::analyzer {

// The commits of a line after `low`, up to `high`, and what they are thought to change.
struct Segment {
  size_t low = 0;
  size_t high = 0;
  ChangeSize size;
};

// What all segments of one search know, and add to.
struct SearchState {
  double threshold = 0;  // The size of the threshold.
  double spread = 0;     // Of one round's size.
  uint32_t rounds_step = 2;
  double rounds_per_build = 0;  // How many rounds take as long as one build.
  std::map<std::string, double> stored_levels;
  std::map<std::string, double> priors;         // By commit, where that is under 1.
  std::map<std::string, std::string> programs;  // By commit, the digest of what it builds.
  std::set<std::string> untestable;
  std::map<std::tuple<int, std::string, std::string>, int> times_asked;
};

// Asks for fresh rounds, whatever was asked before, and adds what they show to `state`.
absl::StatusOr<ProbeResult> MeasureAfresh(Probe probe, SearchState& state, Prober& prober);

v1::Range RangeOf(std::span<const v1::Revision> line, const Segment& segment);

// Refers to all that it is given but the segment.
class Narrowing {
 public:
  struct Result {
    enum class Kind : uint8_t {
      kLikely,   // One segment, in which no commit between the ends can be tested.
      kSeveral,  // Two segments, each with some of the change.
      kStopped,  // One segment, which is as far as it got.
    };
    Kind kind = Kind::kLikely;
    std::vector<Segment> segments;
    std::string why;  // For kStopped, if it is the lab's doing.
  };

  Narrowing(std::span<const v1::Revision> line, const Segment& segment, SearchState& state,
            Prober& prober);

  // Goes on from what it has been told so far.
  absl::StatusOr<Result> Next();

  // Takes in a run of `tested` that was made for another purpose.
  void Observe(const Segment& tested, const ProbeResult& measurement);

  // The commits that have 99% of the odds.
  Segment Suspected() const;

 private:
  std::vector<double> Cumulative() const;
  // The positions, from the segment's start, of its ends and of the commits that may be testable.
  std::vector<size_t> Boundaries() const;
  size_t ChooseProbe(std::span<const double> cumulative, std::span<const size_t> boundaries) const;
  uint32_t RoundsOfProbe() const;
  Probe ProbeAt(size_t position) const;
  ChangeSize PooledSizeAt(size_t position) const;
  bool IsLikeNeitherEnd(const ChangeSize& size) const;
  Result Split(size_t position, const ChangeSize& first) const;

  const std::string& IdAt(size_t position) const { return line_[segment_.low + position].id(); }
  std::string ProgramsAt(size_t position) const;

  std::span<const v1::Revision> line_;
  Segment segment_;
  SearchState& state_;
  Prober& prober_;
  double spread_;
  CulpritOdds odds_;
  std::map<size_t, std::vector<double>> rounds_;  // By position, against the segment's start.
  std::set<size_t> checked_;                      // Positions that were measured until sure.
  int probes_ = 0;
};

}  // namespace perflab::analyzer
