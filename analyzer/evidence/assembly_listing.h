// Compares machine code, whatever its addresses. It reads the listings of objdump, of .NET's JIT
// and of BenchmarkDotNet's disassembler. No I/O.

#pragma once

#include <map>
#include <string>
#include <vector>
#include "absl/strings/string_view.h"
#include "formats/profiles/profile.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

struct Routine {
  std::string name;
  std::vector<std::string> lines;  // Instructions and labels, with addresses normalised.
  // From objdump alone: the address of each of those lines, and 0 for a label.
  std::vector<uint64_t> addresses;
  // By address, if objdump was asked for line numbers: the innermost of the locations that were
  // inlined there which is not a library's.
  std::map<uint64_t, profiles::CodeLocation> sources;
};

// The time to compare grows with the square of this.
constexpr size_t kMostLinesCompared = 20'000;

// Those that have code. `text` is UTF-8.
std::vector<Routine> ParseListing(absl::string_view text);

v1::CodeDiff DiffCode(const Routine& base, const Routine& diff);

// Pairs routines by name. The diff's come first, in its order.
std::vector<v1::CodeDiff> DiffListings(const std::vector<Routine>& base,
                                       const std::vector<Routine>& diff);

}  // namespace perflab::analyzer
