#pragma once

#include <memory>

#include "analyzer/outlets/outlet.h"
#include "analyzer/controller_client/project_health.h"
#include "analyzer/controller_client/history_reader.h"

namespace perflab::analyzer {

// Posts JSON whose "text" is what Slack and its likes show: that an alert was raised, has a
// culprit, has closed or is open again, and what has fallen silent. Refers to its arguments.
std::unique_ptr<Outlet> NewWebhook(const Library& library, Health& health);

}  // namespace perflab::analyzer
