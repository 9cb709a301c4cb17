#pragma once

#include "analyzer/matrix/from_files.h"
#include "cli/command_line/command.h"
#include "formats/history/history.h"

namespace perflab::cli {

// Reads a history file, and prints its warnings.
absl::StatusOr<formats::History> LoadHistory(const std::string& path);

// One point for each revision: the median of its values.
struct Medians {
  explicit Medians(const formats::History::Series& series);

  std::vector<uint32_t> revisions;
  std::vector<double> values;
};

// A history that tells how far launches lie apart, for a comparison of files.
class HistoryFlag {
 public:
  Flags flags() {
    return {{"--history", "FILE",
             "For files: a history that shows how far each benchmark's launches lie apart",
             &path_}};
  }

  bool given() const { return !path_.empty(); }

  absl::Status GiveTo(analyzer::FileResults& results) const;

 private:
  std::string path_;
};

}  // namespace perflab::cli
