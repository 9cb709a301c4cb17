// From two revisions to the commits that changed something between them. No I/O.

#pragma once

#include "analyzer/experiment/experiment_runner.h"

namespace perflab::analyzer {

// Goes as far as the laboratory has answers, and gives its error if that is not to the end.
// `conclusion` has what was found either way.
absl::Status Investigate(const v1::Investigation& asked, Laboratory& laboratory,
                         v1::Conclusion& conclusion);

}  // namespace perflab::analyzer
