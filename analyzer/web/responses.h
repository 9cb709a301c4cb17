// The forms that the web view's answers take.

#pragma once

#include <string>
#include "absl/status/statusor.h"
#include "common/http/server.h"

namespace perflab::analyzer {

constexpr const char* kJsonType = "application/json; charset=utf-8";

// {"error": {"code": "NOT_FOUND", "message": "..."}}, on one line.
std::string ErrorJson(const absl::Status& status);
http::Response ErrorResponse(const absl::Status& status);

// A whole page around `body`, which is HTML.
http::Response PageResponse(int status, absl::string_view head, absl::string_view body);
http::Response Redirect(const std::string& to);
http::Response Attachment(std::string bytes, const std::string& type, const std::string& name);

}  // namespace perflab::analyzer
