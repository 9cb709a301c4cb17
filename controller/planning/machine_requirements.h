// Whether a machine's agent can do a job. No I/O.
#pragma once

#include <string>

#include "perflab/v1/run.pb.h"

namespace perflab::controller {

// Empty if it can run the job.
std::string WhyUnableToRun(const v1::Run& run, const v1::Job& job, const v1::Machine& machine);

// Likewise, for making the load of the run's servers.
std::string WhyUnableToMakeLoad(const v1::Run& run, const v1::Machine& machine);

}  // namespace perflab::controller
