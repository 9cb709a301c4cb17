// GitHub's REST API, used as its documentation asks.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/http/client.h"
#include "perflab/v1/settings.pb.h"

namespace perflab::analyzer {

using Json = nlohmann::json;

// What outlasts one pass over a project.
struct GitHubMemory {
  absl::Time limited_until = absl::InfinitePast();
  std::deque<absl::Time> writes;                  // Of the last hour.
  std::map<std::string, http::Answer> answers;    // By URL, for conditional requests.
  std::map<uint64_t, std::string> pull_requests;  // What was last done about each.
  std::map<uint64_t, std::string> heads;  // Of each pull request, once it is known to have its run.
};

// Errors: Unknown if a write may have been carried out, and any other if it was not.
// ResourceExhausted is a rate limit, and DataLoss something that was deleted. For one thread.
class GitHub {
 public:
  GitHub(const v1::GitHub& settings, std::string token, GitHubMemory& memory)
      : settings_(settings), token_(std::move(token)), memory_(memory) {}

  GitHubMemory& memory() { return memory_; }

  // URLs within the repository of the code, and that of the issues.
  std::string CodeUrl(const std::string& path) const;
  std::string IssuesUrl() const;

  absl::StatusOr<Json> Get(const std::string& url);
  absl::StatusOr<Json> Write(const std::string& method, const std::string& url, const Json& body);

  // Whether this user may write to the repository of the code. False if there is no such user.
  absl::StatusOr<bool> MayPush(const std::string& login);

  // Waits until a write may be sent, or says why none may for now.
  absl::Status AwaitTurn();

  // The first item of a list, over all its pages, for which `wanted` holds. Null if there is none.
  absl::StatusOr<Json> Find(std::string url, const std::function<bool(const Json&)>& wanted);

 private:
  enum class Missing : uint8_t { kIsAnError, kIsAnAnswer };

  absl::StatusOr<http::Answer> Send(http::Outgoing request, Missing missing = Missing::kIsAnError);
  absl::Status Judge(const http::Outgoing& request, const http::Answer& answer);

  const v1::GitHub& settings_;
  std::string token_;
  GitHubMemory& memory_;
};

// The text at a JSON pointer such as "/head/sha". Empty if there is none, or it is null.
std::string TextAt(const Json& json, const char* pointer);

}  // namespace perflab::analyzer
