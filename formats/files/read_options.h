// Read, with its rarer choices.
#pragma once

#include <vector>

#include "formats/files/read.h"

namespace perflab::formats {

struct ReadOptions {
  // The caller keeps the files apart, so they may be of several .NET versions and machines.
  bool allow_mixed_platforms = false;
  // Finding no result in inputs that were not named gives a Reading without files.
  bool may_be_empty = false;
  // If set, every file is read by this expression, as docs/formats.md says.
  std::string pattern;
};

absl::StatusOr<ResultSet> Read(std::vector<Input> inputs, absl::string_view format,
                             const ReadOptions& rules);

}  // namespace perflab::formats
