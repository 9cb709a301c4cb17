// Data goes to standard output, in the format asked for; all else goes to standard error.
#pragma once

#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "cli/command_line/command.h"
#include "common/output/sheet.h"
#include "google/protobuf/timestamp.pb.h"

namespace perflab::cli {

constexpr const char* kThresholdHelp =
    "The smallest change that counts: 2%, 10ms (default: 5%, and 1% for instructions)";

class FormatFlag {
 public:
  explicit FormatFlag(std::string default_name = "table") : name_(std::move(default_name)) {}

  Flags flags(const std::string& more = "") {
    return {{"--format", "FORMAT", "table, markdown, " + more + "csv, json or jsonl", &name_}};
  }

  absl::StatusOr<output::Destination> Destination() const;
  // For a matrix or an investigation, which alone can be HTML. That goes where a table would.
  absl::StatusOr<output::Destination> DestinationAllowingHtml() const {
    return IsHtml() ? FormatFlag().Destination() : Destination();
  }

  bool IsHtml() const { return absl::EqualsIgnoreCase(name_, "html"); }

 private:
  std::string name_;
};

void SayLine(absl::string_view line);

template <typename... Parts>
void Say(const Parts&... parts) {
  SayLine(absl::StrCat(parts...));
}

void Warn(absl::string_view warning);

// The error for patterns that leave nothing. `given` names them: `--filter "x"`.
absl::Status NothingMatches(absl::string_view given);

// ISO 8601 in UTC for programs, and local time for people.
output::Field TimeField(const google::protobuf::Timestamp& time);

// Empty unless `present`.
output::Field TimeFieldIf(bool present, const google::protobuf::Timestamp& time);

// Empty if there is no ratio.
output::Field RatioField(std::optional<double> ratio);

// "45s", "3m20s", "2h5m".
std::string DurationText(absl::Duration duration);

// For people, the bare number, so that a script can take it as it is.
void WriteId(uint64_t id, const output::Destination& destination);

}  // namespace perflab::cli
