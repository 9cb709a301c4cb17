// Sets a profile beside the machine code that it is of. No I/O.

#pragma once

#include "analyzer/evidence/assembly_listing.h"
#include "analyzer/evidence/profile_diff.h"

namespace perflab::analyzer {

// By the profile's name of a function. A routine is empty on a side that lacks it.
using Disassembly = std::map<std::string, BySide<Routine>>;

// The hunks that grew most come first, and each instruction has its count.
v1::CodeDiff HottestChanges(const std::string& function, const BySide<Routine>& code,
                            BySide<const profiles::Profile*> counted, double sign);

// The line of the project's own source that a profile's location was compiled from, with the
// function that was inlined there. It is `location` itself if the listings do not tell.
profiles::CodeLocation SourceOf(const profiles::CodeLocation& location, size_t side,
                                const ProfilePair& compared, const Disassembly& disassembly);

}  // namespace perflab::analyzer
