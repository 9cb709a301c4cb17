// Compares two profiles, function by function. No I/O.

#pragma once

#include "analyzer/matrix/comparison.h"
#include "formats/profiles/profile.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

// Both sides, in one unit.
struct ProfilePair {
  double Growth(double base, double diff) const { return sign * (diff - base); }

  BySide<profiles::Profile> profiles;
  profiles::CostKind cost = profiles::kInstructions;
  double sign = 1;        // -1 where falls are sought.
  bool is_scaled = true;  // False if samples were not scaled to a measured time.
};

using Counts = std::vector<v1::Evidence::Count>;

// Those that moved by more than chance would, the largest growth first. Each has its own cost, and
// that of the libraries that it calls.
Counts FunctionsThatMoved(const ProfilePair& compared);

// Of the libraries' functions that other code calls, with all that they call in turn.
Counts LibraryCallsThatMoved(const ProfilePair& compared);

// The costliest first, with libraries as in FunctionsThatMoved.
Counts BusiestFunctions(const ProfilePair& compared);

v1::CallTree CallTreeOf(const ProfilePair& compared);

// Cut to a length that a report has room for.
std::string Clipped(const std::string& text);
v1::Evidence::Count CountOf(const std::string& name, double base, double diff);

}  // namespace perflab::analyzer
