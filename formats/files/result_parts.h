// Finds the results within one file, and the reader of each.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "formats/core/document.h"
#include "formats/readers/reader.h"

namespace perflab::formats {

struct ResultPart {
  const Reader* reader;
  absl::string_view json;  // One JSON value within a log. Empty if the reader takes all the text.
};

// One for most files. A log may hold several runs and harnesses; if JSON in it is broken, the error
// says where.
absl::StatusOr<std::vector<ResultPart>> FindResultParts(Document& document);

}  // namespace perflab::formats
