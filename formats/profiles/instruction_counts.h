// The instructions of one operation, from the files that drivers/native/profile.sh leaves. No I/O.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "formats/core/result.h"
#include "formats/profiles/callgrind.h"

namespace perflab::profiles {

using ToolFiles = std::map<std::string, absl::string_view>;  // By path within the tool's folder.

enum class Counter : uint8_t { kCallgrind, kHardware, kHardwareRate };

struct InstructionCount {
  Counter counter = Counter::kCallgrind;
  // It has one stack, with one nameless function, if only the totals are known.
  Profile profile;
};

// All that Callgrind wrote in one folder, which is empty or ends in a slash.
std::vector<Dump> DumpsIn(const ToolFiles& files, absl::string_view folder = "");

// `planned_format` is the suite's, which may be empty. `results` are what the launch reported, and
// `benchmark` is among them. An error says why there is no count.
absl::StatusOr<InstructionCount> CountOperation(const ToolFiles& files,
                                                absl::string_view planned_format,
                                                const formats::Results& results,
                                                const std::string& benchmark);

absl::StatusOr<InstructionCount> CountLaunch(const ToolFiles& files);

}  // namespace perflab::profiles
