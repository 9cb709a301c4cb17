#pragma once

#include "analyzer/matrix/from_files.h"
#include "cli/command_line/command.h"

namespace perflab::cli {

// A history that tells how far launches lie apart, for a comparison of files.
class HistoryFlag {
 public:
  Flags flags() {
    return {{"--history", "FILE",
             "For files: a history that shows how far each benchmark's launches lie apart",
             &path_}};
  }

  bool given() const { return !path_.empty(); }

  absl::Status ApplyTo(analyzer::FileResults& results) const;

 private:
  std::string path_;
};

}  // namespace perflab::cli
