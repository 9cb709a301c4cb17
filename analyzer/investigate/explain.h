// Says why two revisions differ, without a search. No I/O.

#pragma once

#include "analyzer/experiment/experiment_runner.h"

namespace perflab::analyzer {

// As Investigate does, for an investigation that is an explanation.
absl::Status Explain(const v1::Investigation& asked, ExperimentRunner& runner,
                     v1::Conclusion& conclusion);

}  // namespace perflab::analyzer
