// Reads any text by a user's regular expression.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace re2 {
class RE2;
}

namespace perflab::formats {

class Collector;
class Source;

// The format of whatever is read by a pattern.
constexpr absl::string_view kPatternFormat = "pattern";

// OK if there is neither that format nor a pattern, or if the pattern is valid.
absl::Status CheckPattern(absl::string_view format, const std::string& pattern);

class Pattern {
 public:
  static absl::StatusOr<Pattern> Compile(const std::string& expression);

  // Each match in a line is a sample, and all are of one launch. False if there is none.
  bool Read(Source& source, Collector& out) const;

 private:
  std::shared_ptr<const re2::RE2> expression_;
};

}  // namespace perflab::formats
