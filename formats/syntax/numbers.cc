#include "formats/syntax/numbers.h"

#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/text/escape.h"

namespace perflab::formats {
namespace {

constexpr std::array<absl::string_view, 5> kSpaces = {" ", "\t", "\u00a0", "\u202f", "\u2009"};

bool StartsWithDigit(absl::string_view text) {
  return !text.empty() && absl::ascii_isdigit(static_cast<unsigned char>(text.front()));
}

// A cell taken apart. In `digits`, each space or apostrophe between groups is a plain space.
struct Numeral {
  bool negative = false;
  std::string digits;
  absl::string_view exponent;
  absl::string_view unit;
};

bool ConsumeGroupSpace(absl::string_view& rest) {
  absl::string_view after = rest;
  const auto consume = [&](absl::string_view mark) { return absl::ConsumePrefix(&after, mark); };
  const bool found = std::ranges::any_of(kSpaces, consume) || consume("'") || consume("\u2019");
  if (!found || !StartsWithDigit(after)) return false;
  rest = after;
  return true;
}

Numeral SplitNumeral(absl::string_view cell) {
  Numeral numeral;
  absl::string_view rest = TrimSpaces(cell);
  numeral.negative = absl::ConsumePrefix(&rest, "-") || absl::ConsumePrefix(&rest, "\u2212");
  if (!numeral.negative) absl::ConsumePrefix(&rest, "+");
  while (!rest.empty()) {
    if (StartsWithDigit(rest) || rest.front() == '.' || rest.front() == ',') {
      numeral.digits += rest.front();
      rest.remove_prefix(1);
    } else if (ConsumeGroupSpace(rest)) {
      numeral.digits += ' ';
    } else {
      break;
    }
  }
  if (absl::StartsWithIgnoreCase(rest, "e")) {
    const size_t end = std::min(rest.find_first_not_of("+-0123456789", 1), rest.size());
    if (end > 1) numeral.exponent = rest.substr(0, end);
  }
  numeral.unit = TrimSpaces(rest.substr(numeral.exponent.size()));
  return numeral;
}

// True for "1,234,567", and for "12,34,567" as written in India.
bool IsGrouped(absl::string_view whole) {
  const size_t first = whole.find_first_of("., ");
  if (first == absl::string_view::npos) return true;
  const std::vector<absl::string_view> groups = absl::StrSplit(whole, whole[first]);
  return first >= 1 && first <= 3 && whole.front() != '0' && groups.back().size() == 3 &&
         std::all_of(groups.begin() + 1, groups.end(), [](absl::string_view group) {
           return (group.size() == 2 || group.size() == 3) &&
                  std::ranges::all_of(group, absl::ascii_isdigit);
         });
}

// The number's value if `mark` is its decimal mark.
std::optional<double> ValueWithMark(const Numeral& numeral, char mark) {
  const absl::string_view digits = numeral.digits;
  const size_t at = std::min(digits.find(mark), digits.size());
  if (digits.empty() || !IsGrouped(digits.substr(0, at))) return std::nullopt;
  std::string plain = numeral.negative ? "-" : "";
  for (const char digit : digits.substr(0, at)) {
    if (absl::ascii_isdigit(static_cast<unsigned char>(digit))) plain += digit;
  }
  absl::StrAppend(&plain, ".", absl::ClippedSubstr(digits, at + 1), numeral.exponent);
  return ParseNumber(plain);
}

bool MeansNoNumber(absl::string_view cell) {
  return std::ranges::any_of(std::array{"NA", "N/A", "#N/A", "null"},
                             [&](const char* word) { return absl::EqualsIgnoreCase(cell, word); });
}

// Letters and signs such as % and µ start a unit; "1:30", "5-", "1m30s" and "1O0" are not
// quantities.
bool LooksLikeUnit(absl::string_view unit) {
  if (std::ranges::any_of(unit, absl::ascii_isdigit)) return false;
  const auto first = static_cast<unsigned char>(unit.front());
  return absl::ascii_isalpha(first) || first == '%' || first == '/' ||
         absl::StartsWith(unit, "\u00b5") || absl::StartsWith(unit, "\u03bc");
}

}  // namespace

std::optional<double> ParseNumber(absl::string_view text) {
  if (absl::StartsWith(text, "+") && !absl::StartsWith(text, "+-")) text.remove_prefix(1);
  // Abseil would take "0x10" for 16.
  const size_t second = absl::StartsWith(text, "-") ? 2 : 1;
  if (text.size() > second && (text[second] == 'x' || text[second] == 'X')) return std::nullopt;
  double value = 0;
  const char* end = text.data() + text.size();
  const absl::from_chars_result parsed = absl::from_chars(text.data(), end, value);
  if (text.empty() || parsed.ptr != end) return std::nullopt;
  // Abseil gives the largest finite number for an overflow.
  const bool overflowed = parsed.ec == std::errc::result_out_of_range && value != 0;
  return overflowed ? value * std::numeric_limits<double>::infinity() : value;
}

absl::string_view TrimSpaces(absl::string_view text) {
  const auto trim = [&](absl::string_view space) {
    return absl::ConsumePrefix(&text, space) || absl::ConsumeSuffix(&text, space);
  };
  while (std::ranges::any_of(kSpaces, trim)) {
  }
  return text;
}

NumberStyle NumberStyle::PreferringPoints() {
  NumberStyle style(',');
  style.prefers_points_ = true;
  return style;
}

void NumberStyle::Observe(absl::string_view cell) {
  if (!absl::StrContains(cell, ',') && (saw_decimal_point_ || !absl::StrContains(cell, '.')))
    return;
  const Numeral numeral = SplitNumeral(cell);
  const bool with_point = ValueWithMark(numeral, '.').has_value();
  const bool with_comma = ValueWithMark(numeral, ',').has_value();
  saw_decimal_point_ |= with_point && !with_comma;
  saw_decimal_comma_ |= with_comma && !with_point;
}

std::optional<char> NumberStyle::ChooseDecimalMark(char separator, absl::string_view cell,
                                                   Source& source, Location location) {
  if (saw_decimal_point_ != saw_decimal_comma_) return saw_decimal_point_ ? '.' : ',';
  if (saw_decimal_point_) return std::nullopt;
  if (prefers_points_ || (separator == '.' && delimiter_ != ';')) return '.';
  if (separator != ',' || delimiter_ != ';') return std::nullopt;
  source.Warn(location, "the comma in ", text::Quoted(cell),
              " is read as a decimal mark, as is usual between semicolons; if it separates "
              "thousands, save the file without such separators");
  saw_decimal_comma_ = true;
  return ',';
}

Quantity NumberStyle::Parse(absl::string_view cell, Source& source, Location location) {
  cell = TrimSpaces(cell);
  if (MeansNoNumber(cell)) return {std::numeric_limits<double>::quiet_NaN()};
  if (!absl::StrContains(cell, '.') || (saw_decimal_point_ && !saw_decimal_comma_)) {
    if (const std::optional<double> plain = ParseNumber(cell)) return {*plain};
  }
  const Numeral numeral = SplitNumeral(cell);
  const std::optional<double> with_point = ValueWithMark(numeral, '.');
  const std::optional<double> with_comma = ValueWithMark(numeral, ',');
  if ((!with_point && !with_comma) || (!numeral.unit.empty() && !LooksLikeUnit(numeral.unit))) {
    source.Fail(location, "the value ", text::Quoted(cell), " is not a number");
    return {};
  }
  if (!with_point || !with_comma || *with_point == *with_comma) {
    return {with_point ? *with_point : *with_comma, numeral.unit};
  }
  const char separator = absl::StrContains(numeral.digits, ',') ? ',' : '.';
  const std::optional<char> mark = ChooseDecimalMark(separator, cell, source, location);
  if (!mark) {
    source.Fail(location, "the value ", text::Quoted(cell), " is ambiguous; write ",
                absl::StrReplaceAll(numeral.digits, {{",", ""}, {".", ""}}), " for thousands or ",
                numeral.digits, "0 for decimals");
  }
  return {mark == ',' ? *with_comma : *with_point, numeral.unit};
}

}  // namespace perflab::formats
