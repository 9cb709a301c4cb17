// Helpers for v1::Method, which says how a launch measured: for how long, and on a shared core or
// not.
#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::model {

inline absl::Duration LengthOf(const v1::Method& method) {
  return absl::Nanoseconds(method.length_ns());
}

inline v1::Method MethodOf(absl::Duration length, bool at_once = false) {
  v1::Method method;
  method.set_length_ns(absl::ToInt64Nanoseconds(length));
  method.set_at_once(at_once);
  return method;
}

// True if launches of these methods may be pooled.
inline bool AreSameMethod(const v1::Method& one, const v1::Method& other) {
  return one.length_ns() == other.length_ns() && one.at_once() == other.at_once() &&
         one.check() == other.check();
}

// "8ms, at once on one core". Empty if the command alone decided.
inline std::string MethodText(const v1::Method& method) {
  std::string text = method.length_ns() == 0 ? "" : absl::FormatDuration(LengthOf(method));
  absl::StrAppend(&text, text.empty() || method.own_flags().empty() ? "" : " ", method.own_flags());
  return method.at_once() ? text + ", at once on one core" : text;
}

}  // namespace perflab::model
