#pragma once

#include <span>

#include "common/output/sheet.h"
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// Every cell as a row of CSV or JSON. `moments` adds the joined table's columns.
void WriteRecords(std::span<const v1::Matrix> matrices, bool moments,
                  output::Destination destination);

}  // namespace perflab::analyzer
