// A matrix for its page, and for download. Each takes the query of that page.

#pragma once

#include "analyzer/web/api_gateway.h"

namespace perflab::analyzer {

// /matrix.json, /matrix.csv and /matrix.md.
absl::StatusOr<http::Response> MatrixDocument(const LabServices& services,
                                              const http::Request& request);

// /cell.json: the row that `benchmark`, `metric` and `unit` name, with only the cell of `machine`
// and `configuration`, and that cell's distributions.
absl::StatusOr<http::Response> CellDocument(const LabServices& services,
                                            const http::Request& request);

}  // namespace perflab::analyzer
