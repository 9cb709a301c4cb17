// Runs an investigation's experiments on the lab's machines.
#pragma once

#include <map>
#include <set>
#include <string>
#include "analyzer/controller_client/controller_client.h"
#include "analyzer/experiment/experiment_result.h"

namespace perflab::analyzer {

// What one investigation has read from the lab, so that it is read once.
struct InvestigationCache {
  std::map<std::string, ExperimentResult> experiment_results;  // By experiment's key.
  // These three by the request.
  std::map<std::string, v1::Commits> lines;
  std::map<std::string, v1::Unrolled> rolls;
  std::map<std::string, v1::SourceDiffs> sources;
};

// How far an investigation has got.
struct InvestigationProgress {
  enum class State : uint8_t {
    kEnded,
    kAwaitingRun,  // An experiment's run has yet to end, or its machine to become free.
    kCannotFetch,  // The repository is out of reach, perhaps only for now.
  };

  State state = State::kEnded;
  v1::Conclusion conclusion;  // What was found so far.
  std::string fetch_error;    // For kCannotFetch.
};

// Runs the search from its start. It is answered from the experiments that `investigation` lists,
// and the first new one is submitted and added there. No run is submitted to one of
// `busy_machines`, and a new run adds its machines to them.
absl::StatusOr<InvestigationProgress> InvestigateInLab(const ControllerClient& controller,
                                                       v1::Investigation& investigation,
                                                       InvestigationCache& cache,
                                                       std::set<std::string>& busy_machines);

}  // namespace perflab::analyzer
