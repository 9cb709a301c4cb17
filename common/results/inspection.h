// Where an inspection's files are: SIDE/TOOL/FILE.

#pragma once

#include <cstdint>
#include <string>
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace perflab::results {

constexpr absl::string_view kCountersTool = "counters";
constexpr absl::string_view kCallgrindTool = "callgrind";
constexpr absl::string_view kEventPipeTool = "eventpipe";
constexpr absl::string_view kJitTool = "jit";
constexpr absl::string_view kTraceTool = "trace";
constexpr absl::string_view kDisassembleTool = "disassemble";
// Followed by the index of the inspection's symbol.
constexpr absl::string_view kObjdumpTool = "objdump-";

// In place of a tool's files, if it failed.
constexpr absl::string_view kErrorFile = "error.txt";
constexpr absl::string_view kCountersFile = "counters.csv";
// Followed by a process id and, for one pass through a timed loop, the number of that pass.
constexpr absl::string_view kCallgrindFiles = "callgrind.out.";
constexpr absl::string_view kManagedProfileFile = "profile.json";
// Followed by a process id.
constexpr absl::string_view kJitFiles = "jit-";

// Callgrind would spend hours on a virtual machine's start, and cannot name compiled methods.
inline bool RunsOnJit(absl::string_view format) {
  return absl::StartsWith(format, "benchmarkdotnet") || format == "jmh";
}

inline std::string ToolFolder(uint32_t arm, absl::string_view tool) {
  return absl::StrCat(arm == 0 ? "base/" : "diff/", tool);
}

}  // namespace perflab::results
