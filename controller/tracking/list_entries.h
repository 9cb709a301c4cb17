// What lists show of alerts and investigations. No I/O.
#pragma once

#include <optional>

#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {

// As much of it as the request asks for. Empty if the request leaves it out.
std::optional<v1::Alert> AsListed(v1::Alert alert, const v1::ListAlertsRequest& request);

v1::Investigation Brief(v1::Investigation investigation);

}  // namespace perflab::controller
