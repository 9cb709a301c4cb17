// Benchmark name patterns: `*` is any text and `?` any one character. Letter case is ignored.
// Brackets are ordinary characters, because benchmark names are full of them.
#pragma once

#include <span>
#include <string>

#include "absl/strings/string_view.h"

namespace perflab::text {

bool GlobMatches(absl::string_view glob, absl::string_view name);

// True if `name` matches one of `globs`, or if there are none.
bool PassesFilter(std::span<const std::string> globs, absl::string_view name);

}  // namespace perflab::text
