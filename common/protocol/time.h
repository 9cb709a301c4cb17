// Between Abseil's times and the protos'.
#pragma once

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/timestamp.pb.h"

namespace perflab::protocol {

inline google::protobuf::Duration ToProto(absl::Duration duration) {
  google::protobuf::Duration proto;
  proto.set_seconds(absl::IDivDuration(duration, absl::Seconds(1), &duration));
  proto.set_nanos(static_cast<int32_t>(absl::ToInt64Nanoseconds(duration)));
  return proto;
}

inline google::protobuf::Timestamp ToProto(absl::Time time) {
  const timespec parts = absl::ToTimespec(time);
  google::protobuf::Timestamp proto;
  proto.set_seconds(parts.tv_sec);
  proto.set_nanos(static_cast<int32_t>(parts.tv_nsec));
  return proto;
}

inline absl::Duration FromProto(const google::protobuf::Duration& proto) {
  return absl::Seconds(proto.seconds()) + absl::Nanoseconds(proto.nanos());
}

inline absl::Time FromProto(const google::protobuf::Timestamp& proto) {
  return absl::FromUnixSeconds(proto.seconds()) + absl::Nanoseconds(proto.nanos());
}

// A length that perflab.toml leaves out may be present in its message, as zero.
inline absl::Duration DurationOr(const google::protobuf::Duration& given, absl::Duration usual) {
  return FromProto(given) > absl::ZeroDuration() ? FromProto(given) : usual;
}

// Reads "90s", "1h30m" or "30d". Zero if it is none of these.
inline absl::Duration ParseDurationOrZero(absl::string_view text) {
  constexpr int kHoursInDay = 24;
  absl::Duration length;
  if (absl::ConsumeSuffix(&text, "d")) {
    return absl::ParseDuration(absl::StrCat(text, "h"), &length) ? length * kHoursInDay
                                                                 : absl::ZeroDuration();
  }
  return absl::ParseDuration(text, &length) ? length : absl::ZeroDuration();
}

// By a clock that nobody can set, for leases and lengths of time.
inline absl::Time SteadyNow() {
  return absl::UnixEpoch() + absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace perflab::protocol
