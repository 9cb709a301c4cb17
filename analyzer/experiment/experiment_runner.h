#pragma once

#include <map>
#include <span>
#include <string>
#include "analyzer/experiment/experiment_result.h"

namespace perflab::analyzer {

// What an investigation needs of the world. An error means that the answer is not there yet.
class Laboratory {
 public:
  virtual ~Laboratory() = default;

  // The same arguments always give the same outcome, which lasts as long as this object. Another
  // `repeat` gets a run of its own.
  virtual absl::StatusOr<const ExperimentResult*> Run(v1::Experiment::Aim aim, const v1::RunRequest& request,
                                             int repeat) = 0;

  // As in Prober.
  virtual absl::StatusOr<v1::Commits> LineTo(const std::string& last,
                                             std::span<const std::string> known) = 0;
  virtual absl::StatusOr<v1::Unrolled> Unroll(const std::string& /*commit*/) {
    return v1::Unrolled();
  }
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
