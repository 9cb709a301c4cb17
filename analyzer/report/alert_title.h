#pragma once

#include <string>

#include "analyzer/report/alert_context.h"

namespace perflab::analyzer {

// "[Perf] Linux/x64: 3 Regressions on 2024-03-31 14:00:00".
std::string AlertTitle(const AlertContext& context);

}  // namespace perflab::analyzer
