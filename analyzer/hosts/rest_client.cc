#include "analyzer/hosts/rest_client.h"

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
constexpr size_t kItemsOnPage = 100;
constexpr int kMostPages = 1000;
// A Date header has whole seconds, and takes time to arrive.
constexpr absl::Duration kClockTolerance = absl::Seconds(5);

void NoteClock(const http::ClientResponse& answer, RestSession& session) {
  absl::Time date;
  if (!absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", answer.Header("date"), &date, nullptr)) return;
  const absl::Duration lead = date - absl::Now();
  if (absl::AbsDuration(lead - session.clock_lead) > kClockTolerance) session.clock_lead = lead;
}

// When requests may go on, if this answer says that they must stop.
std::optional<absl::Time> RateLimitEnd(const http::ClientResponse& answer,
                                       const std::string& headers, absl::Duration clock_lead) {
  const bool refused = answer.status == 403 || answer.status == 429;
  int64_t seconds = 0;
  if (refused && absl::SimpleAtoi(answer.Header("retry-after"), &seconds))
    return absl::Now() + absl::Seconds(seconds);
  if (answer.Header(headers + "remaining") == "0" &&
      absl::SimpleAtoi(answer.Header(headers + "reset"), &seconds))
    return absl::FromUnixSeconds(seconds + 1) - clock_lead;
  if (answer.status == 429 ||
      (refused && absl::StrContains(absl::AsciiStrToLower(answer.body), "rate limit")))
    return absl::Now() + absl::Minutes(1);
  return std::nullopt;
}

std::string NextPageOf(const http::ClientResponse& answer) {
  const std::string links = answer.Header("link");
  for (const absl::string_view link : absl::StrSplit(links, '<')) {
    if (absl::StrContains(link, R"(rel="next")"))
      return std::string(link.substr(0, link.find('>')));
  }
  return "";
}

// GitLab's message may be an object with a complaint for each field, or go by another name.
std::string ErrorMessageIn(const http::ClientResponse& answer) {
  const Json body = Json::parse(answer.body, nullptr, /*allow_exceptions=*/false);
  for (const char* name : {"message", "error_description", "error"}) {
    if (!body.contains(name)) continue;
    return body[name].is_string() ? body[name].get<std::string>() : body[name].dump();
  }
  return "";
}

}  // namespace

absl::Status RestClient::RateLimitError() const {
  return absl::ResourceExhaustedError("waiting for " + api_.host + "'s rate limit to pass");
}

absl::StatusOr<Json> RestClient::BodyOf(const http::ClientResponse& answer) const {
  if (!answer.ok()) return Json();
  Json body = Json::parse(answer.body, nullptr, /*allow_exceptions=*/false);
  if (body.is_structured()) return body;
  return absl::UnknownError(absl::StrCat(api_.host, R"('s answer is not JSON; check "api" in [)",
                                         absl::AsciiStrToLower(api_.host), "]"));
}

absl::Status RestClient::AwaitWriteSlot() {
  std::deque<absl::Time>& writes = session_.writes;
  while (!writes.empty() && writes.front() < absl::Now() - absl::Hours(1)) writes.pop_front();
  if (writes.size() >= kMostWritesInAnHour || absl::Now() < session_.limited_until)
    return RateLimitError();
  if (!writes.empty()) absl::SleepFor(writes.back() + kBetweenWrites - absl::Now());
  return absl::OkStatus();
}

absl::Status RestClient::CheckAnswer(const http::ClientRequest& request,
                                     const http::ClientResponse& answer,
                                     const ExpectedStatuses& expected) {
  const std::optional<absl::Time> limit =
      RateLimitEnd(answer, api_.limit_headers, session_.clock_lead);
  if (limit) session_.limited_until = *limit;
  if (answer.ok()) return absl::OkStatus();
  if (limit) return RateLimitError();
  if (expected.contains(answer.status)) return absl::OkStatus();
  const std::string message = absl::StrCat(
      api_.host, " answered ", answer.status, " to ", request.method, " ", request.url, ": ",
      text::Quoted(ErrorMessageIn(answer)),
      answer.status == 404 ? "; a private repository says so to a token without access" : "");
  if (answer.status == 410) return absl::DataLossError(message);
  return answer.status >= 500 ? absl::UnknownError(message)
                              : absl::FailedPreconditionError(message);
}

absl::StatusOr<http::ClientResponse> RestClient::Send(http::ClientRequest request,
                                                      const ExpectedStatuses& expected) {
  if (system::StopRequested()) return absl::CancelledError("the analyzer is stopping");
  if (api_.token.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("there is no token for ", api_.host, "; store one with `perflab secret set ",
                     absl::AsciiStrToUpper(api_.host), " --project NAME --url ", api_.root, "`"));
  }
  if (absl::Now() < session_.limited_until) return RateLimitError();
  request.headers = {{"Accept", api_.media_type}, {"Authorization", "Bearer " + api_.token}};
  const bool reads = request.method == "GET";
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    if (!request.url.starts_with(api_.root + "/")) {
      return absl::FailedPreconditionError(
          absl::StrCat("the token is not sent to ", request.url, ", outside ", api_.root));
    }
    request.headers.erase("If-None-Match");
    // An answer of 304 does not count against GitHub's rate limit.
    const auto known = reads ? session_.answers.find(request.url) : session_.answers.end();
    if (known != session_.answers.end())
      request.headers["If-None-Match"] = known->second.Header("etag");
    ASSIGN_OR_RETURN(http::ClientResponse answer, http::Send(request));
    NoteClock(answer, session_);
    if (answer.status == 304 && known != session_.answers.end()) return known->second;
    if (answer.IsRedirect()) {
      request.url = answer.Header("location");
      continue;
    }
    RETURN_IF_ERROR(CheckAnswer(request, answer, expected));
    if (session_.answers.size() >= kMostAnswersKept) session_.answers.clear();
    if (reads && answer.ok() && answer.headers.contains("etag"))
      session_.answers[request.url] = answer;
    return answer;
  }
  return absl::FailedPreconditionError(api_.host + " redirects without end");
}

absl::StatusOr<Json> RestClient::Get(const std::string& url, const ExpectedStatuses& expected) {
  ASSIGN_OR_RETURN(const http::ClientResponse answer, Send({.url = url}, expected));
  return BodyOf(answer);
}

absl::StatusOr<Json> RestClient::Write(const std::string& method, const std::string& url,
                                       const Json& body, const ExpectedStatuses& expected) {
  RETURN_IF_ERROR(AwaitWriteSlot());
  const absl::StatusOr<http::ClientResponse> answer =
      Send({method, url, {}, body.dump(-1, ' ', false, Json::error_handler_t::replace)}, expected);
  session_.writes.push_back(absl::Now());
  return answer.ok() ? BodyOf(*answer) : answer.status();
}

absl::StatusOr<Json> RestClient::Find(std::string url,
                                      const std::function<bool(const Json&)>& wanted) {
  absl::StrAppend(&url, absl::StrContains(url, '?') ? "&" : "?", "per_page=", kItemsOnPage);
  for (int page = 0; page < kMostPages; ++page) {
    ASSIGN_OR_RETURN(const http::ClientResponse answer, Send({.url = url}, {}));
    ASSIGN_OR_RETURN(const Json items, BodyOf(answer));
    if (!items.is_array()) return absl::UnknownError(api_.host + " gave no list for " + url);
    const std::string next = NextPageOf(answer);
    // A full last page keeps its tag when another page comes after it.
    if (next.empty() && items.size() >= kItemsOnPage) session_.answers.erase(url);
    for (const Json& item : items) {
      if (wanted(item)) return item;
    }
    if (next.empty()) return Json();
    url = next;
  }
  return absl::FailedPreconditionError(
      absl::StrCat(api_.host, " has over ", kMostPages, " pages before ", url));
}

absl::Status RestClient::ForEach(const std::string& url,
                                 const std::function<void(const Json&)>& visit) {
  const auto visit_and_go_on = [&](const Json& item) {
    visit(item);
    return false;
  };
  return Find(url, visit_and_go_on).status();
}

std::string IsoTime(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

}  // namespace perflab::analyzer
