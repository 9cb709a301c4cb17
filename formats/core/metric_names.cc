#include "formats/core/metric_names.h"

#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "formats/core/units.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace {

// " cache misses " for "cacheMisses" and "cache_misses".
std::string SpacedWords(absl::string_view name) {
  static const RE2 camel_case_boundary("([a-z0-9])([A-Z][a-z])");
  static const RE2 gap(R"([^\pL\d]+)");
  std::string words = absl::StrCat(" ", absl::StrReplaceAll(name, {{"/", " per "}}), " ");
  RE2::GlobalReplace(&words, camel_case_boundary, R"(\1 \2)");
  RE2::GlobalReplace(&words, gap, " ");
  return absl::AsciiStrToLower(words);
}

}  // namespace

Direction DirectionByName(absl::string_view metric, absl::string_view unit) {
  static const RE2 failures(" (errors?|failures|timeouts) ");
  // These grow with the length or the speed of a run.
  static const RE2 neither(" (total|rate) ");
  static const RE2 higher(" (throughput|bandwidth|ipc|[fqrt]ps|iops|per ([mnu]?s|sec|second)) ");
  static const RE2 lower(
      " (time|latency|duration|elapsed|p\\d+|[mnuµμ]s|secs?|seconds|nanos|micros|millis|"
      "allocs?|allocations?|allocated|memory|rss|heap|(b|bytes) per|"
      "misses|faults|cycles|instructions|cpi|syscalls|(kilo|mega|giga)bytes) ");
  if (CounterUnit(unit).direction != Direction::kUnknown) return Direction::kUnknown;
  const std::string words = SpacedWords(absl::StrCat(metric, " ", unit));
  if (Search(words, failures)) return Direction::kLowerIsBetter;
  if (Search(words, neither)) return Direction::kUnknown;
  if (Search(words, higher)) return Direction::kHigherIsBetter;
  return Search(words, lower) ? Direction::kLowerIsBetter : Direction::kUnknown;
}

bool IsErratic(absl::string_view metric) {
  static const RE2 erratic(R"((?i)^gen[012]$|(^|[^a-z])(max($|[^a-z])|p(0\.)?99\.?[1-9]|p1\.?00))");
  return Search(metric, erratic);
}

CommonMetric CommonMetricOf(absl::string_view metric, absl::string_view unit) {
  static const RE2 unit_last("(.*[-_ ])?([^-_ ]+)");
  const Unit common = CommonUnit(unit);
  absl::string_view stem;
  absl::string_view last;
  // Go names a metric by its unit, and a counter's name may be all that has one.
  if (Match(metric, unit_last, stem, last) && CounterUnit(last).direction != Direction::kUnknown) {
    const Unit named = CommonUnit(last);
    const bool is_only_in_name = unit.empty() || unit == metric;
    if (is_only_in_name || named.name == common.name)
      return {absl::StrCat(stem, "\n", named.name, "\n"), (is_only_in_name ? named : common).scale};
  }
  return {absl::StrCat(metric, "\n", common.name), common.scale};
}

}  // namespace perflab::formats
