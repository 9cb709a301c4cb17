// What an experiment gave, series by series. No I/O.

#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>
#include "perflab/v1/investigation.pb.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// The logarithm of a change, with its interval. Positive in the direction that is sought.
struct ChangeSize {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

// One series in one experiment.
struct SeriesResult {
  // The same for this series in every experiment.
  std::string Key() const;
  bool Shows(v1::Verdict sought) const { return cell.verdict() == sought; }
  bool HasChanged() const { return Shows(v1::VERDICT_SLOWER) || Shows(v1::VERDICT_FASTER); }
  // `sought` is Slower or Faster.
  ChangeSize SizeOf(v1::Verdict sought) const;

  v1::Movement series;
  std::vector<std::string> suites;
  v1::Cell cell;
  double setup_seconds = 0;             // What its job took before it measured.
  std::array<std::string, 2> programs;  // The digests of both builds, if they are known.
};

using SeriesResults = std::vector<SeriesResult>;

struct ExperimentResult {
  const SeriesResult* Find(const std::string& key) const;

  uint64_t run = 0;
  std::vector<SeriesResult> series_results;
  std::map<std::string, size_t> by_key;
  std::map<std::string, std::string> files;  // Of an inspection, by path.
  std::string problem;                       // The first thing that went wrong, if any did.
  bool over_budget = false;    // It was not run for that reason, and no other will be.
  bool diff_failed = false;    // The diff's commands did, and the base's did not.
  bool base_failed = false;    // The other way round.
  std::string known_programs;  // The diff's, if that is why nothing was launched.
};

// `run` has ended, and the matrix has distributions.
ExperimentResult ExperimentResultOf(const v1::Run& run, const v1::Matrix& matrix);

// For people. Only the metrics that `criteria` are about count.
std::string DescribeResult(const ExperimentResult& result, const v1::Criteria& criteria);

// Tells a series from all others of its project.
std::string SeriesKey(const v1::Movement& series);
v1::Placement PlacementOf(const v1::Movement& series);

std::vector<v1::Movement> SeriesOf(std::span<const SeriesResult> series_results);

}  // namespace perflab::analyzer
