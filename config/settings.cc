#include "config/settings.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/protocol/time.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "config/code_host.h"
#include "formats/core/metric_names.h"
#include "formats/core/units.h"
#include "model/benchmark_metric_table.h"
#include "model/instruction_counts.h"

namespace perflab::config {
namespace {

constexpr double kDefaultNoiseNanoseconds = 0.3;
// GitHub's limit.
constexpr size_t kLongestLabel = 50;

bool IsValidThreshold(const v1::Threshold& threshold) {
  const double amount = threshold.relative() + threshold.nanoseconds();
  return threshold.amount_case() != v1::Threshold::AMOUNT_NOT_SET && std::isfinite(amount) &&
         amount >= 0;
}

absl::Status CheckLabel(const std::string& label) {
  if (!label.empty() && label.size() <= kLongestLabel) return absl::OkStatus();
  return BadInput(text::Quoted(label), " cannot be a label, which has 1 to 50 characters");
}

// 0 if none matches.
size_t LongestMatch(const google::protobuf::RepeatedPtrField<std::string>& globs,
                    const std::string& metric) {
  size_t longest = 0;
  for (const std::string& glob : globs) {
    if (text::GlobMatches(glob, metric)) longest = std::max(longest, glob.size());
  }
  return longest;
}

}  // namespace

absl::StatusOr<v1::Threshold> ParseThreshold(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  double amount = 0;
  const auto [end, error] = absl::from_chars(text.begin(), text.end(), amount);
  const absl::string_view written = absl::StripAsciiWhitespace(text.substr(end - text.begin()));
  v1::Threshold threshold;
  // Zero is the same in every unit.
  if (written == "%" || (written.empty() && amount == 0)) {
    threshold.set_relative(amount / 100);
  } else if (const formats::Unit unit = formats::NormaliseUnit(written);
             !written.empty() && unit.name == formats::kNanoseconds) {
    threshold.set_nanoseconds(amount * unit.scale);
  }
  if (error == std::errc() && IsValidThreshold(threshold)) return threshold;
  return BadInput(text::Quoted(text),
                  " is not a size of change; write a share or a time, with its ",
                  "unit, such as 5%, 2.5%, 10ms or 0.3ns");
}

absl::StatusOr<v1::Threshold> ParseThresholdOrDefault(absl::string_view text) {
  if (text.empty()) return DefaultRule().threshold();
  return ParseThreshold(text);
}

absl::StatusOr<v1::Measure> ParseMeasure(absl::string_view text) {
  if (absl::EqualsIgnoreCase(text, formats::kTime)) return v1::MEASURE_TIME;
  if (absl::EqualsIgnoreCase(text, formats::kInstructions)) return v1::MEASURE_INSTRUCTIONS;
  return BadInput("cannot measure ", text::Quoted(text), "; write time or instructions");
}

v1::Threshold ThresholdOf(const v1::Subject& subject, v1::Threshold threshold) {
  if (model::IsInstructionCount(subject) && (threshold.is_default() || !threshold.has_relative())) {
    threshold.set_relative(kDefaultInstructionThreshold);
  } else if (!threshold.has_relative() && subject.unit() != formats::kNanoseconds) {
    threshold.set_relative(kDefaultThreshold);
  }
  return threshold;
}

v1::Rule DefaultRule() {
  v1::Rule rule;
  rule.mutable_threshold()->set_relative(kDefaultThreshold);
  rule.mutable_threshold()->set_is_default(true);
  rule.mutable_noise()->set_nanoseconds(kDefaultNoiseNanoseconds);
  return rule;
}

v1::Rule RuleFor(const google::protobuf::RepeatedPtrField<v1::Rule>& rules,
                 absl::string_view benchmark, v1::Rule defaults) {
  for (const v1::Rule& rule : rules) {
    if (!text::GlobMatches(rule.benchmarks(), benchmark)) continue;
    if (rule.has_threshold()) *defaults.mutable_threshold() = rule.threshold();
    if (rule.has_noise()) *defaults.mutable_noise() = rule.noise();
    if (!rule.owners().empty()) *defaults.mutable_owners() = rule.owners();
    if (!rule.labels().empty()) *defaults.mutable_labels() = rule.labels();
  }
  return defaults;
}

v1::Direction DirectionOf(const google::protobuf::RepeatedPtrField<v1::Rule>& rules,
                          const v1::Subject& subject) {
  for (int at = rules.size() - 1; at >= 0; --at) {
    const v1::Rule& rule = rules.Get(at);
    const size_t higher = LongestMatch(rule.higher_is_better(), subject.metric());
    const size_t lower = LongestMatch(rule.lower_is_better(), subject.metric());
    if (higher + lower > 0 && text::GlobMatches(rule.benchmarks(), subject.benchmark()))
      return higher > lower ? v1::DIRECTION_HIGHER_IS_BETTER : v1::DIRECTION_LOWER_IS_BETTER;
  }
  if (subject.direction() != v1::DIRECTION_UNSPECIFIED) return subject.direction();
  return model::ToProto(formats::DirectionByName(subject.metric(), subject.unit()));
}

google::protobuf::RepeatedPtrField<v1::Rule> DirectionRules(
    const google::protobuf::RepeatedPtrField<v1::Rule>& rules) {
  google::protobuf::RepeatedPtrField<v1::Rule> kept;
  for (const v1::Rule& rule : rules) {
    if (rule.higher_is_better().empty() && rule.lower_is_better().empty()) continue;
    v1::Rule& directions = *kept.Add();
    directions.set_benchmarks(rule.benchmarks());
    *directions.mutable_higher_is_better() = rule.higher_is_better();
    *directions.mutable_lower_is_better() = rule.lower_is_better();
  }
  return kept;
}

void AddDirections(const google::protobuf::RepeatedPtrField<v1::Rule>& stated,
                   google::protobuf::RepeatedPtrField<v1::Rule>& rules) {
  google::protobuf::RepeatedPtrField<v1::Rule> all = DirectionRules(stated);
  all.MergeFrom(rules);
  rules.Swap(&all);
}

std::string CurrentNameOf(const v1::Settings& settings, std::string benchmark) {
  for (const v1::Rename& rename : settings.renames()) {
    absl::string_view from = rename.from();
    absl::string_view to = rename.to();
    const bool is_prefix = absl::ConsumeSuffix(&from, "*") && absl::ConsumeSuffix(&to, "*");
    // With "Sort*" = "SortInts*", a name that is new already must stay as it is.
    const bool is_renamed = to.size() > from.size() && absl::StartsWith(benchmark, to);
    const bool applies =
        is_prefix ? absl::StartsWith(benchmark, from) && !is_renamed : benchmark == from;
    if (applies) benchmark.replace(0, from.size(), std::string(to));
  }
  return benchmark;
}

absl::Status CheckRule(const v1::Rule& rule) {
  if ((rule.has_threshold() && !IsValidThreshold(rule.threshold())) ||
      (rule.has_noise() && !IsValidThreshold(rule.noise()))) {
    return BadInput("the threshold and the noise floor must be finite and not negative");
  }
  for (const std::string& glob : rule.higher_is_better()) {
    if (std::ranges::count(rule.lower_is_better(), glob) > 0)
      return BadInput("both higher and lower are said to be better for ", text::Quoted(glob));
  }
  for (const std::string& label : rule.labels()) RETURN_IF_ERROR(CheckLabel(label));
  for (const std::string& owner : rule.owners()) {
    if (text::IsMadeOf(owner, "-_.")) continue;
    return BadInput(text::Quoted(owner), " cannot be an owner; write a login, without @");
  }
  return absl::OkStatus();
}

absl::Status CheckSettings(const v1::Settings& settings) {
  for (const v1::Rule& rule : settings.rules()) RETURN_IF_ERROR(CheckRule(rule));
  for (const v1::PathLabel& label : settings.path_labels())
    RETURN_IF_ERROR(CheckLabel(label.label()));
  for (const v1::Rename& rename : settings.renames()) {
    if (!rename.to().empty() && rename.from().ends_with('*') == rename.to().ends_with('*'))
      continue;
    return BadInput("cannot rename ", text::Quoted(rename.from()),
                    "; give two whole names, or two starts that both end in *");
  }
  if (!settings.webhook().empty() && !text::IsMadeOf(settings.webhook(), "_")) {
    return BadInput(R"("webhook" names a secret, since its URL is a credential; store the URL )",
                    "with `perflab secret set`");
  }
  return CheckCodeHost(settings);
}

bool IsWebUrl(absl::string_view url) {
  return (absl::StartsWith(url, "https://") || absl::StartsWith(url, "http://")) &&
         std::ranges::all_of(url, absl::ascii_isgraph);
}

}  // namespace perflab::config
