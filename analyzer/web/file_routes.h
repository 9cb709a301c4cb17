// Graphs and files that people download.

#pragma once

#include "analyzer/web/api_gateway.h"

namespace perflab::analyzer {

// /history.svg. The query is that of the history's page.
absl::StatusOr<http::Response> HistoryGraph(const LabServices& services,
                                            const http::Request& request);

// /files?run=N lists an inspection's files, and with &path= gives one.
absl::StatusOr<http::Response> RunFiles(const LabServices& services, const http::Request& request);

}  // namespace perflab::analyzer
