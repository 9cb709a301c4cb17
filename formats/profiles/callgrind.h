// Reads files in Callgrind's format, written with --compress-pos=no. No I/O.
#pragma once

#include <span>
#include <vector>

#include "absl/strings/string_view.h"
#include "formats/profiles/profile.h"

namespace perflab::profiles {

// One of a file's dumps. It refers to the file.
struct Dump {
  absl::string_view trigger;  // "--dump-before=SYMBOL", or anything else.
  absl::string_view text;
};

std::vector<Dump> DumpsOf(absl::string_view file);

// Without the dynamic loader's and the harness's own work.
Profile ReadDumps(std::span<const Dump> dumps);

// The sums that the dumps state, for programs whose calls Callgrind cannot follow.
Costs TotalsOf(std::span<const Dump> dumps);

}  // namespace perflab::profiles
