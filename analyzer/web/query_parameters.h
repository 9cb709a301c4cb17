// Reads the parameters of a request's query.

#pragma once

#include "absl/strings/numbers.h"
#include "common/http/server.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::analyzer {

inline std::string TextParameter(const http::Request& request, const std::string& name) {
  return text::ValidUtf8(request.Parameter(name));
}

template <typename Number>
absl::StatusOr<Number> NumberParameter(const http::Request& request, const std::string& name,
                                       Number fallback) {
  const std::string written = request.Parameter(name);
  if (written.empty() || absl::SimpleAtoi(written, &fallback)) return fallback;
  return BadInput(name, ": ", text::Quoted(written), " is not a whole number");
}

}  // namespace perflab::analyzer
