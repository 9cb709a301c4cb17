// What code hosts' REST APIs have in common: a bearer token, pages, entity tags and rate limits.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "analyzer/hosts/json_fields.h"
#include "common/http/client.h"

namespace perflab::analyzer {

// A client's rate limits and cached answers, which outlast one pass over a project.
struct RestSession {
  absl::Time limited_until = absl::InfinitePast();
  absl::Duration clock_lead;                            // Of the host's clock over ours.
  std::deque<absl::Time> writes;                        // Of the last hour.
  std::map<std::string, http::ClientResponse> answers;  // By URL, for conditional requests.
};

struct RestApi {
  std::string host;  // Its name, for people.
  std::string root;
  std::string token;
  std::string media_type;
  std::string limit_headers;  // What comes before "remaining" and "reset".
};

// What an error of RestClient says. Any other means that the request was not carried out.

// A write got no clear answer, so the host may or may not have carried it out.
inline bool MayHaveBeenWritten(const absl::Status& error) { return absl::IsUnknown(error); }
// The host, or this client, will not have the request as it is. Not so for a rate limit.
inline bool WasRejected(const absl::Status& error) { return absl::IsFailedPrecondition(error); }
// What the request names has been deleted.
inline bool WasDeleted(const absl::Status& error) { return absl::IsDataLoss(error); }

// For one thread.
class RestClient {
 public:
  // HTTP statuses that give null, in place of an error.
  using ExpectedStatuses = std::set<int>;

  RestClient(RestApi api, RestSession& session) : api_(std::move(api)), session_(session) {}

  const RestApi& api() const { return api_; }
  absl::Duration clock_lead() const { return session_.clock_lead; }

  absl::StatusOr<Json> Get(const std::string& url, const ExpectedStatuses& expected = {});
  absl::StatusOr<Json> Write(const std::string& method, const std::string& url, const Json& body,
                             const ExpectedStatuses& expected = {});

  // The first item of a list, over all its pages, for which `wanted` holds. Null if there is none.
  absl::StatusOr<Json> Find(std::string url, const std::function<bool(const Json&)>& wanted);
  absl::Status ForEach(const std::string& url, const std::function<void(const Json&)>& visit);

  // Waits until a write may be sent, or says why none may for now.
  absl::Status AwaitWriteSlot();

 private:
  absl::StatusOr<http::ClientResponse> Send(http::ClientRequest request,
                                            const ExpectedStatuses& expected);
  absl::Status CheckAnswer(const http::ClientRequest& request, const http::ClientResponse& answer,
                           const ExpectedStatuses& expected);
  absl::StatusOr<Json> BodyOf(const http::ClientResponse& answer) const;
  absl::Status RateLimitError() const;

  RestApi api_;
  RestSession& session_;
};

// For a query.
std::string IsoTime(absl::Time time);

}  // namespace perflab::analyzer
