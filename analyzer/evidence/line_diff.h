// Compares two texts line by line. No I/O.

#pragma once

#include <string>
#include <vector>

namespace perflab::analyzer {

// Every line, after a space, a minus or a plus, with the fewest edits. Takes a bit of memory and a
// step of time for each pair of lines.
std::vector<std::string> LineEdits(const std::vector<std::string>& before,
                                   const std::vector<std::string>& after);

// The hunks of those edits, with three lines of context.
std::vector<std::string> UnifiedDiff(const std::vector<std::string>& before,
                                     const std::vector<std::string>& after);

}  // namespace perflab::analyzer
