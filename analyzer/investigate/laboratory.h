#pragma once

#include <span>
#include <string>
#include <vector>
#include "analyzer/investigate/outcome.h"

namespace perflab::analyzer {

// What an investigation needs of the world. An error means that the answer is not there yet.
class Laboratory {
 public:
  virtual ~Laboratory() = default;

  // The same arguments always give the same outcome, which lasts as long as this object. Another
  // `repeat` gets a run of its own.
  virtual absl::StatusOr<const Outcome*> Run(v1::Experiment::Aim aim, const v1::RunRequest& request,
                                             int repeat) = 0;

  // As in Prober.
  virtual absl::StatusOr<std::vector<v1::Revision>> LineTo(const std::string& last,
                                                           std::span<const std::string> known) = 0;
  virtual void Suspect(const v1::Range& /*range*/, size_t /*commits*/) {}
};

}  // namespace perflab::analyzer
