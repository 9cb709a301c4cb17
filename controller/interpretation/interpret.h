// Makes sense of what a step sent back. No I/O.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/archive/archive.h"
#include "formats/core/result.h"
#include "perflab/v1/agent.pb.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

struct Interpretation {
  std::string failure;  // Empty if the step did what it was for.
  // Of a launch in which something failed. The job fails, but the launch counts and its batch goes
  // on.
  std::string partial_failure;
  // Listed names that the launch lost, and that are to have launches of their own from now on.
  std::vector<std::string> launch_alone;
  std::vector<std::string> notes;  // For the job's log.
  std::vector<std::string> hints;  // For whoever waits for the run.
  std::optional<std::vector<std::string>> listing;
  bool whole_seconds = false;     // As in Listing.
  std::optional<uint64_t> waits;  // If the harness has told them better than the agent can.
  std::string format;
  formats::Facts facts;                            // As the results state them.
  std::vector<formats::Measurement> measurements;  // Only those that the run asked for.
  std::vector<archive::File> files;  // Of an inspection, under the paths to store them at.
};

// An error means that the result's tag is not of this job.
absl::StatusOr<Interpretation> Interpret(const v1::Run& run, const v1::Job& job,
                                         const v1::StepResult& result,
                                         const std::string& collected);

}  // namespace perflab::controller
