#pragma once

#include <string>
#include <vector>

namespace perflab::text {

// The hunks of a shortest unified diff, with three lines of context. Takes a bit of memory and a
// step of time for each pair of lines.
std::vector<std::string> UnifiedDiff(const std::vector<std::string>& before,
                                     const std::vector<std::string>& after);

}  // namespace perflab::text
