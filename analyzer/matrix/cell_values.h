// The values that one cell of a matrix rests on.
#pragma once

#include <span>
#include <vector>

#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// With fewer, no signed-rank interval reaches 95%.
constexpr size_t kFewestRounds = 6;
// With fewer a side, the spread between launches must be known from elsewhere.
constexpr size_t kFewestLaunches = 5;

// One benchmark's metric in one launch.
struct Observation {
  const v1::Launch* launch = nullptr;
  const v1::Measurement* measurement = nullptr;
};

struct SideValues {
  std::vector<double> tested;   // One for each round, launch or sample, by the basis.
  std::vector<double> samples;  // Empty if a launch has only a summary.
  std::vector<const v1::Summary*> summaries;
  std::vector<double> launches;  // The median of each. Only on samples and summaries.
  double median = 0;
};

// Whether rounds went on for as long as the verdict was open, and by which schedule.
enum class RoundSchedule : uint8_t { kFixed, kByBatch, kPaced };

struct LaunchSpread {
  double deviation = 0;  // The standard deviation of one launch's logarithm.
  v1::SpreadSource source = v1::SPREAD_SOURCE_UNSPECIFIED;
};

struct CellValues {
  bool has_few_launches() const { return basis == v1::BASIS_SAMPLES || basis == v1::BASIS_SUMMARY; }

  v1::Basis basis = v1::BASIS_UNSPECIFIED;
  SideValues base;
  SideValues diff;
  RoundSchedule schedule = RoundSchedule::kFixed;
  std::vector<uint32_t> layouts;  // Of each round, if there were several.
  LaunchSpread spread;            // To allow for, if it has few launches.
};

// All of these take measurements that are OK, and at least one a side.

// With a value to test for each launch.
SideValues ValuesOf(std::span<const Observation> observations);

// From one job's complete rounds. Without any, nothing is in `tested`.
CellValues PairedValues(std::span<const Observation> base, std::span<const Observation> diff);

// On the strongest basis that both sides have.
CellValues UnpairedValues(std::span<const Observation> base, std::span<const Observation> diff);

}  // namespace perflab::analyzer
