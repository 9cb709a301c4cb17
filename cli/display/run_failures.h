#pragma once

#include <cstdint>

#include "perflab/v1/run.pb.h"

namespace perflab::cli {

// Says why each job that went wrong did so, with the end of its log. Gives how many there are.
uint32_t ReportFailures(const v1::Run& run);

}  // namespace perflab::cli
