// What the pages fetch besides the API, and what people download.

#pragma once

#include "analyzer/web/gateway.h"

namespace perflab::analyzer {

// /matrix.json, /matrix.csv and /matrix.md. The query is that of the matrix's page.
absl::StatusOr<http::Response> MatrixDocument(const Services& services,
                                              const http::Request& request);

// /history.svg. The query is that of the history's page.
absl::StatusOr<http::Response> HistoryGraph(const Services& services, const http::Request& request);

// /files?run=N lists an inspection's files, and with &path= gives one.
absl::StatusOr<http::Response> RunFiles(const Services& services, const http::Request& request);

}  // namespace perflab::analyzer
