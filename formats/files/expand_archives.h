#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "formats/core/input.h"

namespace perflab::formats {

// Replaces each archive with its members, at any depth up to the limit. All archives share one
// limit on bytes.
absl::StatusOr<std::vector<Input>> ExpandArchives(std::vector<Input> inputs);

}  // namespace perflab::formats
