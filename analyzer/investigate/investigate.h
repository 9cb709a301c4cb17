// From two revisions to the commits that changed something between them. No I/O.

#pragma once

#include "analyzer/experiment/experiment_runner.h"

namespace perflab::analyzer {

// Goes as far as the runner has answers, and gives its error if that is not to the end.
// `conclusion` has what was found either way.
absl::Status Investigate(const v1::Investigation& asked, ExperimentRunner& runner,
                         v1::Conclusion& conclusion);

}  // namespace perflab::analyzer
