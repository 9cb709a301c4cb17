#include "analyzer/web/responses.h"

#include <nlohmann/json.hpp>
#include "common/text/escape.h"

namespace perflab::analyzer {

std::string ErrorJson(const absl::Status& status) {
  const nlohmann::json error = {{"code", absl::StatusCodeToString(status.code())},
                                {"message", text::ValidUtf8(status.message())}};
  return nlohmann::json{{"error", error}}.dump() + "\n";
}

http::Response ErrorResponse(const absl::Status& status) {
  using Code = absl::StatusCode;
  static const std::map<Code, int> numbers = {
      {Code::kInvalidArgument, 400},   {Code::kFailedPrecondition, 400},
      {Code::kUnauthenticated, 401},   {Code::kPermissionDenied, 403},
      {Code::kNotFound, 404},          {Code::kAborted, 409},
      {Code::kResourceExhausted, 413}, {Code::kUnavailable, 503},
      {Code::kDeadlineExceeded, 504}};
  http::Response response{numbers.contains(status.code()) ? numbers.at(status.code()) : 500,
                          ErrorJson(status), kJsonType};
  if (absl::IsUnauthenticated(status)) response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

http::Response PageResponse(int status, absl::string_view head, absl::string_view body) {
  return {status,
          absl::StrCat("<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">",
                       R"(<meta name="viewport" content="width=device-width, initial-scale=1">)",
                       "<title>perflab</title>", head, "</head>\n<body>", body, "</body></html>\n"),
          "text/html; charset=utf-8"};
}

http::Response Redirect(const std::string& to) {
  return {.status = 303, .headers = {{"Location", to}}};
}

http::Response Attachment(std::string bytes, const std::string& type, const std::string& name) {
  return {200,
          std::move(bytes),
          type,
          {{"Content-Disposition", "attachment; filename*=UTF-8''" + text::EscapeUrl(name)}}};
}

}  // namespace perflab::analyzer
