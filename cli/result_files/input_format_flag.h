// Result files on this machine.
#pragma once

#include <functional>
#include "cli/command_line/command.h"
#include "formats/files/read.h"

namespace perflab::cli {

class InputFormatFlag {
 public:
  Flags flags() {
    return {{"--input-format", "NAME", "The files' format, if their content does not tell", &name_},
            {"--pattern", "REGEX",
             "Read any text by this RE2, with the groups benchmark, value, unit and metric",
             &pattern_}};
  }

  const std::string& name() const { return name_; }
  const std::string& pattern() const { return pattern_; }

  // Reads files, folders and archives, and prints the warnings.
  absl::StatusOr<std::vector<formats::Results>> Read(const std::vector<std::string>& paths,
                                                     formats::ReadOptions options = {}) const;

  // The same for each of several paths apart, two at a time.
  absl::Status ReadEach(const std::vector<std::string>& paths,
                        const std::function<void(size_t, const formats::Results&)>& take) const;

 private:
  std::string name_;
  std::string pattern_;
};

}  // namespace perflab::cli
