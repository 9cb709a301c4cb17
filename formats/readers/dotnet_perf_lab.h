// The reports of dotnet/performance's lab, as the rules for folders know them.
#pragma once

#include "absl/strings/string_view.h"

namespace perflab::formats {

constexpr absl::string_view kDotNetPerfLab = "dotnet-perf-lab";
constexpr absl::string_view kDotNetPerfLabEnding = "perf-lab-report.json";

}  // namespace perflab::formats
