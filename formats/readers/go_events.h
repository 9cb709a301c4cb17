// The events of `go test -json`, which hold its text in pieces.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "formats/syntax/source.h"

namespace perflab::formats::go {

bool HasEvents(absl::string_view text);

// What `go test` prints without -json. Faults go to the source, which must outlive this.
class Output {
 public:
  explicit Output(Source& source);

  absl::string_view text() const { return joined_ ? *joined_ : source_.text(); }

  // In the source, of an offset into text().
  Location LocationOf(size_t offset) const;

 private:
  const Source& source_;
  std::optional<std::string> joined_;
  std::map<size_t, Location> locations_;  // Of each piece, by its offset.
};

}  // namespace perflab::formats::go
