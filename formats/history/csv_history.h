// A history as a CSV file, with a row for each benchmark, revision and value.
#pragma once

#include "formats/history/history.h"
#include "formats/syntax/csv_table.h"
#include "formats/syntax/source.h"

namespace perflab::formats {

// Faults go to the source.
History ReadCsvHistory(Source& source, CsvHeader header);

}  // namespace perflab::formats
