// Where an inspection's files are: SIDE/TOOL/FILE.

#pragma once

#include <cstdint>
#include <string>
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace perflab::model {

// Counters, or else Callgrind. It is for measuring, and not for an inspection.
constexpr absl::string_view kCountTool = "count";
constexpr absl::string_view kCountersTool = "counters";
constexpr absl::string_view kCallgrindTool = "callgrind";
constexpr absl::string_view kPerfTool = "perf";
constexpr absl::string_view kPprofTool = "pprof";
constexpr absl::string_view kJfrTool = "jfr";
constexpr absl::string_view kPythonTool = "cprofile";
constexpr absl::string_view kEventPipeTool = "eventpipe";
constexpr absl::string_view kJitTool = "jit";
constexpr absl::string_view kTraceTool = "trace";
constexpr absl::string_view kDisassembleTool = "disassemble";
// For sizes: each file's, then a program's symbols' and sections'.
constexpr absl::string_view kFilesTool = "files";
constexpr absl::string_view kSymbolsTool = "symbols";
constexpr absl::string_view kSectionsTool = "sections";
// Followed by the index of the inspection's symbol.
constexpr absl::string_view kObjdumpTool = "objdump-";

// In place of a tool's files, if it failed.
constexpr absl::string_view kErrorFile = "error.txt";
// Why it could not run at all.
constexpr absl::string_view kProblemFile = "problem.txt";
constexpr absl::string_view kManagedProfileFile = "profile.json";
// Followed by a process id.
constexpr absl::string_view kJitFilePrefix = "jit-";

inline std::string ToolFolder(uint32_t arm, absl::string_view tool) {
  return absl::StrCat(arm == 0 ? "base/" : "diff/", tool);
}

}  // namespace perflab::model
