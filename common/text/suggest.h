#pragma once

#include <span>
#include <string>

#include "absl/strings/string_view.h"

namespace perflab::text {

// The tail of an "unknown name" error: `did you mean "build"?` if one of `known` is close to
// `given`, else the names to choose from.
std::string Suggest(absl::string_view given, std::span<const std::string> known);

}  // namespace perflab::text
