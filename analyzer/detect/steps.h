// Finds the steps in one series. docs/design/detection.md explains the method.
#pragma once

#include <span>
#include <vector>

namespace perflab::detect {

// The evidence at which one series alone shows a step.
constexpr double kEnoughEvidence = 9;
// A shorter level is a spike, unless the series ends with it.
constexpr size_t kShortestLevel = 3;

// How many points on each side of a step count towards its evidence.
constexpr size_t kEvidencePoints = 60;

// What is too small to report.
struct Floors {
  bool ArePassedBy(double before, double after) const;

  double relative = 0;  // 0.05 is 5%.
  double absolute = 0;  // In the values' unit.
  double noise = 0;     // Likewise. Values this near zero are hard to tell apart.
};

struct Step {
  // By this series alone. Otherwise it is a hint, which other series may support.
  bool IsClear() const { return evidence >= kEnoughEvidence && end - start >= kShortestLevel; }

  size_t begin = 0;   // The first point of the level before.
  size_t start = 0;   // The first point of the new level.
  size_t end = 0;     // One past its last.
  double before = 0;  // The median of the nearest points of each level.
  double after = 0;
  // The log-likelihood ratio of the points with the step and without, in nats.
  double evidence = 0;
  double spread = 0;  // Of the series, as a share.
  // The log-likelihood that is lost by putting the start at `first_candidate`, at the next point,
  // and so on.
  size_t first_candidate = 0;
  std::vector<double> start_costs;
};

// The clear steps and the hints that pass the floors, in order. Values must be finite.
std::vector<Step> FindSteps(std::span<const double> values, const Floors& floors);

}  // namespace perflab::detect
