#pragma once

#include "absl/status/status.h"
#include "absl/strings/match.h"

namespace perflab::model {

// In every error that says that a repository could not be reached. Clients take it for bad input,
// as a wrong URL is the usual cause, so it has no status code of its own.
constexpr const char* kFetchErrorText = "the controller cannot fetch the repository";

inline bool IsFetchError(const absl::Status& status) {
  return absl::StrContains(status.message(), kFetchErrorText);
}

}  // namespace perflab::model
