// What code hosts' REST APIs have in common: a bearer token, pages, entity tags and rate limits.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/http/client.h"

namespace perflab::analyzer {

using Json = nlohmann::json;

// What outlasts one pass over a project.
struct RestMemory {
  absl::Time limited_until = absl::InfinitePast();
  absl::Duration clock_lead;                    // Of the host's clock over ours.
  std::deque<absl::Time> writes;                // Of the last hour.
  std::map<std::string, http::ClientResponse> answers;  // By URL, for conditional requests.
};

struct RestApi {
  std::string host;  // Its name, for people.
  std::string root;
  std::string token;
  std::string media_type;
  std::string limit_headers;  // What comes before "remaining" and "reset".
};

// Errors: Unknown if a write may have been carried out, and any other if it was not.
// ResourceExhausted is a rate limit, and DataLoss something that was deleted. For one thread.
class RestClient {
 public:
  // HTTP statuses that give null, in place of an error.
  using Expected = std::set<int>;

  RestClient(RestApi api, RestMemory& memory) : api_(std::move(api)), memory_(memory) {}

  const RestApi& api() const { return api_; }
  absl::Duration clock_lead() const { return memory_.clock_lead; }

  absl::StatusOr<Json> Get(const std::string& url, const Expected& expected = {});
  absl::StatusOr<Json> Write(const std::string& method, const std::string& url, const Json& body,
                             const Expected& expected = {});

  // The first item of a list, over all its pages, for which `wanted` holds. Null if there is none.
  absl::StatusOr<Json> Find(std::string url, const std::function<bool(const Json&)>& wanted);
  absl::Status ForEach(const std::string& url, const std::function<void(const Json&)>& visit);

  // Waits until a write may be sent, or says why none may for now.
  absl::Status AwaitTurn();

 private:
  absl::StatusOr<http::ClientResponse> Send(http::ClientRequest request, const Expected& expected);
  absl::Status Judge(const http::ClientRequest& request, const http::ClientResponse& answer,
                     const Expected& expected);
  absl::StatusOr<Json> BodyOf(const http::ClientResponse& answer) const;
  absl::Status Limited() const;

  RestApi api_;
  RestMemory& memory_;
};

// Each reads what is at a JSON pointer such as "/head/sha". Where there is nothing of that type,
// they give "", 0, false and the infinite past.
std::string TextAt(const Json& json, const char* pointer);
uint64_t NumberAt(const Json& json, const char* pointer);
bool FlagAt(const Json& json, const char* pointer);
absl::Time TimeAt(const Json& json, const char* pointer);

// For a query.
std::string IsoTime(absl::Time time);

}  // namespace perflab::analyzer
