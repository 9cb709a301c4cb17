// github-action-benchmark's data.js, or the same JSON in its external data file.
#pragma once

#include "formats/core/document.h"
#include "formats/history/history.h"

namespace perflab::formats {

bool IsActionHistory(const Document& document);

// Faults go to the document's source.
History ReadActionHistory(Document& document);

}  // namespace perflab::formats
