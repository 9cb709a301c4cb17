// Rules that span the files of one read.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "formats/core/input.h"
#include "formats/core/result.h"

namespace perflab::formats {

// One file's results, before they are compared with the other files'.
struct ParsedFile {
  Input* input;
  Results results;
  std::vector<archive::File> companions;
  std::vector<std::string> warnings;
};

// Drops second copies of a run, keeps apart benchmarks that only seem alike, and refuses files
// that disagree on a unit or direction.
absl::Status ApplyCrossFileRules(std::vector<ParsedFile>& files);

}  // namespace perflab::formats
