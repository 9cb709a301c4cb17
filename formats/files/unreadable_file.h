// What to say of a file that no reader takes.
#pragma once

#include "absl/status/status.h"
#include "formats/core/document.h"

namespace perflab::formats {

// The error suggests reading these files by a pattern.
absl::Status NoKnownFormatError(absl::string_view paths);

// The same, unless there is a more specific cause, such as a file that is empty or cut off.
absl::Status UnreadableFileError(Document& document);

// A damaged result in a folder must not pass for a stray file, or its benchmarks would vanish.
bool IsDamagedResult(const Document& document);

}  // namespace perflab::formats
