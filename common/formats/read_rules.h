// Read, with its rarer choices.
#pragma once

#include <vector>

#include "common/formats/read.h"

namespace perflab::formats {

struct ReadRules {
  // The caller keeps the files apart, so they may be of several .NET versions and machines.
  bool apart = false;
  // Finding no result in inputs that were not named gives a Reading without files.
  bool may_be_empty = false;
  // If set, every file is read by this expression, as docs/formats.md says.
  std::string pattern;
};

absl::StatusOr<Reading> Read(std::vector<Input> inputs, absl::string_view format,
                             const ReadRules& rules);

}  // namespace perflab::formats
