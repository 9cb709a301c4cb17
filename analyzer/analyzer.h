// An analyzer as a process of its own, beside a controller.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "analyzer/web/site.h"
#include "common/rpc/address.h"
#include "perflab/v1/access.pb.h"

namespace perflab::analyzer {

struct AnalyzerOptions {
  v1::Connection lab;  // With the certificate and key to serve with.
  rpc::Address listen;
  std::string advertise;  // The host that clients are told. If empty, as for a controller.
  WebOptions web;
};

// Serves on a port of its own until a stop is requested. It outlasts the controller's restarts.
absl::Status RunAnalyzer(const AnalyzerOptions& options);

}  // namespace perflab::analyzer
