// What a project's settings mean for one benchmark, and the rules that they must keep.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "perflab/v1/result.pb.h"
#include "perflab/v1/settings.pb.h"

namespace perflab::config {

constexpr double kDefaultThreshold = 0.05;
constexpr double kDefaultInstructionThreshold = 0.01;

// Reads "5%", "10ms", "100ns" or "1s".
absl::StatusOr<v1::Threshold> ParseThreshold(absl::string_view text);

// Of a flag that may not have been given.
absl::StatusOr<v1::Threshold> ParseThresholdOrDefault(absl::string_view text);

// Reads "time" or "instructions".
absl::StatusOr<v1::Measure> ParseMeasure(absl::string_view text);

// What a threshold means for this subject: a time says nothing of other units, and counted
// instructions have a default of their own.
v1::Threshold ThresholdOf(const v1::Subject& subject, v1::Threshold threshold);

// 5%, and 0.3 ns.
v1::Rule DefaultRule();

// `defaults`, with each field replaced by that of the last rule that matches and sets it.
v1::Rule RuleFor(const google::protobuf::RepeatedPtrField<v1::Rule>& rules,
                 absl::string_view benchmark, v1::Rule defaults = DefaultRule());

// As the last of the rules that names this metric says, else as its harness does, else by its name.
v1::Direction DirectionOf(const google::protobuf::RepeatedPtrField<v1::Rule>& rules,
                          const v1::Subject& subject);

// What these rules say of directions, and nothing else.
google::protobuf::RepeatedPtrField<v1::Rule> DirectionRules(
    const google::protobuf::RepeatedPtrField<v1::Rule>& rules);

// Puts what `stated` says of directions before `rules`, which therefore win.
void AddDirections(const google::protobuf::RepeatedPtrField<v1::Rule>& stated,
                   google::protobuf::RepeatedPtrField<v1::Rule>& rules);

// The name under which a benchmark's history is kept today.
std::string CurrentNameOf(const v1::Settings& settings, std::string benchmark);

absl::Status CheckRule(const v1::Rule& rule);
absl::Status CheckSettings(const v1::Settings& settings);

// True for an http:// or https:// URL of printable ASCII.
bool IsWebUrl(absl::string_view url);

}  // namespace perflab::config
