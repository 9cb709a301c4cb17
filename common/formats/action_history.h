// github-action-benchmark's data.js, or the same JSON in its external data file.
#pragma once

#include "common/formats/document.h"
#include "common/formats/history.h"

namespace perflab::formats {

bool IsActionHistory(const Document& document);

// Faults go to the document's source.
History ReadActionHistory(Document& document);

}  // namespace perflab::formats
