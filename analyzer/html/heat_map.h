// A matrix as the page takes it: web/matrix/model.ts describes the form. No I/O.

#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// A code and a figure for each cell, where the API's form takes hundreds of bytes.
nlohmann::json HeatMapOf(const v1::Matrix& matrix);

}  // namespace perflab::analyzer
