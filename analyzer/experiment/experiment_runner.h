// All that an investigation needs of the lab, so that a test can stand in for it.

#pragma once

#include <map>
#include <span>
#include <string>
#include "absl/status/statusor.h"
#include "analyzer/experiment/experiment_result.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

// An error stops the investigation for now, as when a run has yet to end. Callers only pass it on.
class ExperimentRunner {
 public:
  virtual ~ExperimentRunner() = default;

  // The same arguments always give the same result, which lasts as long as this object. Another
  // `repeat` gets a run of its own.
  virtual absl::StatusOr<const ExperimentResult*> Run(v1::Experiment::Aim aim,
                                                      const v1::RunRequest& request,
                                                      int repeat) = 0;

  // The first-parent line up to `last`, oldest first, without the ancestors of any of `known`.
  virtual absl::StatusOr<v1::Commits> LineTo(const std::string& last,
                                             std::span<const std::string> known) = 0;
  // A commit that moves a submodule, as a step for each of the submodule's commits.
  virtual absl::StatusOr<v1::Unrolled> Unroll(const std::string& /*commit*/) {
    return v1::Unrolled();
  }
  // Says which commits the runs that follow are about.
  virtual void Suspect(const v1::Range& /*range*/, size_t /*commits*/) {}

  // By revision, what the project's history has of this series.
  virtual absl::StatusOr<std::map<std::string, double>> History(const v1::Movement& /*series*/) {
    return std::map<std::string, double>();
  }

  // The request needs no project.
  virtual absl::StatusOr<v1::SourceDiffs> DiffSources(const v1::DiffSourcesRequest& /*request*/) {
    return v1::SourceDiffs();
  }
};

}  // namespace perflab::analyzer
