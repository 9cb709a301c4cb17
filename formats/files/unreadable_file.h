// What to say of a file that no reader takes.
#pragma once

#include "absl/status/status.h"
#include "formats/core/document.h"

namespace perflab::formats {

// The error for these files, which points to patterns.
absl::Status NoKnownFormat(absl::string_view paths);

// The same, unless there is a plainer cause.
absl::Status Unreadable(Document& document);

// A damaged result in a folder must not pass for a stray file, or its benchmarks would vanish.
bool IsDamagedResult(const Document& document);

}  // namespace perflab::formats
