// Finds functions that have only moved, or were compiled under another name. No I/O.

#pragma once

#include "formats/profiles/profile.h"

namespace perflab::analyzer {

// Gives a function of the base the name that it has in the diff, where that is beyond doubt: as
// after a move to another module or namespace, or where the compiler has cloned it.
void ApplyFunctionRenames(profiles::Profile& base, const profiles::Profile& diff);

}  // namespace perflab::analyzer
