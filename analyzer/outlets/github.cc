#include "analyzer/outlets/github.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "common/status/status.h"
#include "common/system/stop.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kBetweenWrites = absl::Seconds(1);
constexpr size_t kMostWritesInAnHour = 500;
constexpr int kMostRedirects = 5;
constexpr size_t kMostAnswersKept = 2000;

// When requests may go on, if this answer says that they must stop.
std::optional<absl::Time> LimitOf(const http::Answer& answer) {
  const bool refused = answer.status == 403 || answer.status == 429;
  int64_t seconds = 0;
  if (refused && absl::SimpleAtoi(answer.Header("retry-after"), &seconds))
    return absl::Now() + absl::Seconds(seconds);
  if (answer.Header("x-ratelimit-remaining") == "0" &&
      absl::SimpleAtoi(answer.Header("x-ratelimit-reset"), &seconds))
    return absl::FromUnixSeconds(seconds + 1);
  if (answer.status == 429 ||
      (refused && absl::StrContains(absl::AsciiStrToLower(answer.body), "rate limit")))
    return absl::Now() + absl::Minutes(1);
  return std::nullopt;
}

std::string NextPageOf(const http::Answer& answer) {
  for (const absl::string_view link : absl::StrSplit(answer.Header("link"), '<')) {
    if (absl::StrContains(link, R"(rel="next")"))
      return std::string(link.substr(0, link.find('>')));
  }
  return "";
}

absl::StatusOr<Json> BodyOf(const http::Answer& answer) {
  Json body = Json::parse(answer.body, nullptr, /*allow_exceptions=*/false);
  if (body.is_structured()) return body;
  return absl::UnknownError(R"(GitHub's answer is not JSON; check "api" in [github])");
}

}  // namespace

std::string GitHub::CodeUrl(const std::string& path) const {
  return absl::StrCat(settings_.api(), "/repos/", settings_.repository(), path);
}

std::string GitHub::IssuesUrl() const {
  if (settings_.issues().empty()) return CodeUrl("/issues");
  return absl::StrCat(settings_.api(), "/repos/", settings_.issues(), "/issues");
}

absl::Status GitHub::AwaitTurn() {
  std::deque<absl::Time>& writes = memory_.writes;
  while (!writes.empty() && writes.front() < absl::Now() - absl::Hours(1)) writes.pop_front();
  if (writes.size() >= kMostWritesInAnHour || absl::Now() < memory_.limited_until)
    return absl::ResourceExhaustedError("waiting for GitHub's rate limit to pass");
  if (!writes.empty()) absl::SleepFor(writes.back() + kBetweenWrites - absl::Now());
  return absl::OkStatus();
}

absl::Status GitHub::Judge(const http::Outgoing& request, const http::Answer& answer) {
  const std::optional<absl::Time> limit = LimitOf(answer);
  if (limit) memory_.limited_until = *limit;
  if (answer.ok()) return absl::OkStatus();
  if (limit) return absl::ResourceExhaustedError("waiting for GitHub's rate limit to pass");
  const std::string message = absl::StrCat(
      "GitHub answered ", answer.status, " to ", request.method, " ", request.url, ": ",
      text::Quoted(TextAt(BodyOf(answer).value_or(Json()), "/message")),
      answer.status == 404 ? "; a private repository says so to a token without access" : "");
  if (answer.status == 410) return absl::DataLossError(message);
  return answer.status >= 500 ? absl::UnknownError(message)
                              : absl::FailedPreconditionError(message);
}

absl::StatusOr<http::Answer> GitHub::Send(http::Outgoing request, Missing missing) {
  if (system::WaitForStop(absl::ZeroDuration()))
    return absl::CancelledError("the analyzer is stopping");
  if (token_.empty()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "there is no token for GitHub; store one with `perflab secret set GITHUB --project NAME ",
        "--url ", settings_.api(), "`"));
  }
  if (absl::Now() < memory_.limited_until)
    return absl::ResourceExhaustedError("waiting for GitHub's rate limit to pass");
  request.headers = {{"Accept", "application/vnd.github+json"},
                     {"Authorization", "Bearer " + token_}};
  const bool reads = request.method == "GET";
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    if (!request.url.starts_with(settings_.api() + "/")) {
      return absl::FailedPreconditionError(
          absl::StrCat("the token is not sent to ", request.url, ", outside ", settings_.api()));
    }
    request.headers.erase("If-None-Match");
    // An answer of 304 does not count against the rate limit.
    const auto known = reads ? memory_.answers.find(request.url) : memory_.answers.end();
    if (known != memory_.answers.end())
      request.headers["If-None-Match"] = known->second.Header("etag");
    ASSIGN_OR_RETURN(http::Answer answer, http::Send(request));
    if (answer.status == 304 && known != memory_.answers.end()) return known->second;
    if (answer.IsRedirect()) {
      request.url = answer.Header("location");
      continue;
    }
    if (answer.status == 404 && missing == Missing::kIsAnAnswer) return answer;
    RETURN_IF_ERROR(Judge(request, answer));
    if (memory_.answers.size() >= kMostAnswersKept) memory_.answers.clear();
    if (reads && answer.headers.contains("etag")) memory_.answers[request.url] = answer;
    return answer;
  }
  return absl::FailedPreconditionError("GitHub redirects without end");
}

absl::StatusOr<Json> GitHub::Get(const std::string& url) {
  ASSIGN_OR_RETURN(const http::Answer answer, Send({.url = url}));
  return BodyOf(answer);
}

absl::StatusOr<bool> GitHub::MayPush(const std::string& login) {
  ASSIGN_OR_RETURN(
      const http::Answer answer,
      Send({.url = CodeUrl(absl::StrCat("/collaborators/", text::EscapeUrl(login), "/permission"))},
           Missing::kIsAnAnswer));
  if (!answer.ok()) return false;
  ASSIGN_OR_RETURN(const Json body, BodyOf(answer));
  // Every role, custom ones too, is given here as admin, write, read or none.
  const std::string permission = TextAt(body, "/permission");
  return permission == "admin" || permission == "write";
}

absl::StatusOr<Json> GitHub::Write(const std::string& method, const std::string& url,
                                   const Json& body) {
  RETURN_IF_ERROR(AwaitTurn());
  const absl::StatusOr<http::Answer> answer =
      Send({method, url, {}, body.dump(-1, ' ', false, Json::error_handler_t::replace)});
  memory_.writes.push_back(absl::Now());
  return answer.ok() ? BodyOf(*answer) : answer.status();
}

absl::StatusOr<Json> GitHub::Find(std::string url, const std::function<bool(const Json&)>& wanted) {
  url += absl::StrContains(url, '?') ? "&per_page=100" : "?per_page=100";
  while (!url.empty()) {
    ASSIGN_OR_RETURN(const http::Answer answer, Send({.url = url}));
    ASSIGN_OR_RETURN(const Json items, BodyOf(answer));
    for (const Json& item : items) {
      if (wanted(item)) return item;
    }
    url = NextPageOf(answer);
  }
  return Json();
}

std::string TextAt(const Json& json, const char* pointer) {
  const Json::json_pointer path(pointer);
  return json.contains(path) && json[path].is_string() ? json[path].get<std::string>() : "";
}

}  // namespace perflab::analyzer
