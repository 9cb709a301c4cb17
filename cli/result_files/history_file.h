#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/history/history.h"

namespace perflab::cli {

// Reads a history file, and prints its warnings.
absl::StatusOr<formats::History> LoadHistory(const std::string& path);

// One point for each revision: the median of its values.
struct RevisionMedians {
  explicit RevisionMedians(const formats::History::Series& series);

  std::vector<uint32_t> revisions;
  std::vector<double> values;
};

}  // namespace perflab::cli
