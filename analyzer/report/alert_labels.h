#pragma once

#include <set>
#include <string>

#include "analyzer/report/alert_context.h"

namespace perflab::analyzer {

// For its issue: its kind, where it shows, and what the project's rules and paths add.
std::set<std::string> AlertLabels(const AlertContext& context);

}  // namespace perflab::analyzer
