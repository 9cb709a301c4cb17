#include "formats/readers/pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"
#include "formats/core/collector.h"
#include "formats/syntax/numbers.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace {

constexpr size_t kLongestPattern = 4096;

// Those that must be there come first.
constexpr std::array kGroups = {"benchmark", "value", "unit", "metric"};
enum GroupIndex : uint8_t { kBenchmarkGroup, kValueGroup, kUnitGroup };
using Groups = std::array<absl::string_view, kGroups.size()>;

void ForEachMatch(const RE2& expression, Source& source,
                  absl::FunctionRef<void(Location, const Groups&)> visit) {
  std::array<int, kGroups.size()> numbers = {};
  for (const auto& [name, number] : expression.NamedCapturingGroups())
    numbers.at(std::ranges::find(kGroups, name) - kGroups.begin()) = number;
  std::vector<re2::StringPiece> found(std::ranges::max(numbers) + 1);
  for (absl::string_view rest = source.text(); !rest.empty() && source.ok();) {
    const absl::string_view line = TakeLine(rest);
    for (size_t from = 0; from < line.size();) {
      if (!expression.Match({line.data(), line.size()}, from, line.size(), RE2::UNANCHORED,
                            found.data(), static_cast<int>(found.size())))
        break;
      const auto match_end = static_cast<size_t>(found[0].data() + found[0].size() - line.data());
      from = std::max(from + 1, match_end);
      Groups groups;
      for (size_t at = 0; at < groups.size(); ++at) {
        if (numbers[at] != 0)
          groups[at] = TrimSpaces({found[numbers[at]].data(), found[numbers[at]].size()});
      }
      if (!found[0].empty()) visit(source.LocationOf(line), groups);
    }
  }
}

// As [\d.]+ does of "1.5e-3" or "1m30s".
bool TakesPartOfANumber(absl::string_view value, absl::string_view text) {
  static const RE2 more(R"(\.?\d|[eE][-+]?\d|[hm]\d[\dm.]*s)");
  return !value.empty() &&
         MatchAt(RE2::ANCHOR_START, text.substr(value.data() + value.size() - text.data()), more);
}

}  // namespace

absl::StatusOr<Pattern> Pattern::Compile(const std::string& expression) {
  if (expression.size() > kLongestPattern)
    return BadInput("the pattern is longer than the limit of ", kLongestPattern, " bytes");
  Pattern pattern;
  pattern.expression_ = std::make_shared<const RE2>(expression, RE2::Quiet);
  if (!pattern.expression_->ok())
    return BadInput("the pattern is not valid RE2: ",
                    text::Printable(pattern.expression_->error()));
  const auto& named = pattern.expression_->NamedCapturingGroups();
  for (const auto& [number, name] : pattern.expression_->CapturingGroupNames()) {
    if (std::ranges::count(kGroups, name) == 0) {
      return BadInput(
          "the pattern has an unknown group ", text::Quoted(name), "; ",
          text::Suggest(name, std::vector<std::string>(kGroups.begin(), kGroups.end())));
    }
    if (named.at(name) != number) return BadInput("the pattern has the group ", name, " twice");
  }
  for (const char* needed : {kGroups[kBenchmarkGroup], kGroups[kValueGroup]}) {
    if (!named.contains(needed)) return BadInput("the pattern needs a group (?P<", needed, ">...)");
  }
  return pattern;
}

bool Pattern::Read(Source& source, Collector& out) const {
  NumberStyle numbers(',');
  bool matched = false;
  bool any_unit = false;
  ForEachMatch(*expression_, source, [&](Location, const Groups& groups) {
    numbers.Observe(groups[kValueGroup]);
    matched = true;
    any_unit =
        any_unit || (!groups[kUnitGroup].empty() && CounterUnit(groups[kUnitGroup]).scale != 1);
  });
  ForEachMatch(*expression_, source, [&](Location location, const Groups& groups) {
    const auto& [name, value, written_unit, named_metric] = groups;
    if (TakesPartOfANumber(value, source.text())) {
      source.Fail(location, "the pattern takes only ", text::Quoted(value),
                  " of a longer number or time");
    }
    const Quantity quantity = numbers.Parse(value, source, location);
    const absl::string_view metric =
        absl::EqualsIgnoreCase(named_metric, kTime) ? kTime : named_metric;
    Unit unit = CounterUnit(written_unit.empty() ? quantity.unit : written_unit);
    if (unit.name.empty() && (metric.empty() || metric == kTime)) {
      if (any_unit) source.Fail(location, "the value has no unit, while others in the file do");
      unit = NormaliseUnit(kNanoseconds);
    }
    if (metric == kTime && unit.name != kNanoseconds)
      source.Fail(location, text::Quoted(unit.name), " is not a unit of time; use ns, us, ms or s");
    out.AddSample(location,
                  out.Measure(location, out.FindOrAddBenchmark(location, name),
                              metric.empty() ? MetricForUnit(unit) : metric, unit),
                  quantity.value);
  });
  return matched;
}

absl::Status CheckPattern(absl::string_view format, const std::string& pattern) {
  if (pattern.empty() && format != kPatternFormat) return absl::OkStatus();
  if (pattern.empty()) return BadInput("the format \"pattern\" needs a pattern");
  if (!format.empty() && format != kPatternFormat)
    return BadInput("give a pattern or a format, not both");
  return Pattern::Compile(pattern).status();
}

}  // namespace perflab::formats
