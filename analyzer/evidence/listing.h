// Compares machine code, whatever its addresses. It reads the listings of objdump, of .NET's JIT
// and of BenchmarkDotNet's disassembler. No I/O.

#pragma once

#include <string>
#include <vector>
#include "absl/strings/string_view.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

struct Routine {
  std::string name;
  std::vector<std::string> lines;  // Instructions and labels, with addresses normalised.
};

// Those that have code. `text` is UTF-8.
std::vector<Routine> ParseListing(absl::string_view text);

v1::CodeDiff DiffCode(const Routine& base, const Routine& diff);

// Pairs routines by name. The diff's come first, in its order.
std::vector<v1::CodeDiff> DiffListings(const std::vector<Routine>& base,
                                       const std::vector<Routine>& diff);

// A linker's symbol as it is written in the source, and the same in every build.
std::string Demangled(const std::string& symbol);

}  // namespace perflab::analyzer
