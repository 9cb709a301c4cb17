// Making, annotating and propagating absl::Status.
//
// A message says where, what and what next. The code decides the exit status: see exit_code.h.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace perflab {

// The user's input is at fault.
template <typename... Parts>
absl::Status BadInput(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// The user named something that does not exist.
template <typename... Parts>
absl::Status NotFound(const Parts&... parts) {
  return absl::NotFoundError(absl::StrCat(parts...));
}

// The request was sound, but could not be carried out.
template <typename... Parts>
absl::Status Failure(const Parts&... parts) {
  return absl::InternalError(absl::StrCat(parts...));
}

// Prefixes an error with the place where it arose. Leaves success alone.
inline absl::Status WithContext(absl::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(place, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> WithContext(absl::string_view place, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return WithContext(place, result.status());
}

}  // namespace perflab

#define PERFLAB_PASTE_EXPANDED(a, b) a##b
#define PERFLAB_PASTE(a, b) PERFLAB_PASTE_EXPANDED(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `holder` is a name, and `target` may be a declaration.
#define PERFLAB_RETURN_THROUGH(holder, expression)                       \
  do {                                                                   \
    if (absl::Status holder = (expression); !holder.ok()) return holder; \
  } while (false)

#define PERFLAB_ASSIGN_THROUGH(holder, target, expression) \
  auto holder = (expression);                              \
  if (!holder.ok()) return holder.status();                \
  target = *std::move(holder)
// NOLINTEND(bugprone-macro-parentheses)

#define RETURN_IF_ERROR(expression) \
  PERFLAB_RETURN_THROUGH(PERFLAB_PASTE(status_, __COUNTER__), expression)

#define ASSIGN_OR_RETURN(target, expression) \
  PERFLAB_ASSIGN_THROUGH(PERFLAB_PASTE(status_or_, __COUNTER__), target, expression)
