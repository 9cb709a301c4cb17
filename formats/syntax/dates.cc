#include "formats/syntax/dates.h"

#include <initializer_list>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace perflab::formats {
namespace {

std::optional<absl::Time> ParseAs(absl::string_view written,
                                  std::initializer_list<const char*> days) {
  const std::string text = absl::AsciiStrToUpper(written);
  absl::Time time;
  for (const char* day : days) {
    if (absl::ParseTime(day, text, &time, nullptr)) return time;
    for (const char* clock : {"T%H:%M:%E*S", " %H:%M:%E*S", "T%H:%M", " %H:%M", "T%H%M%S",
                              " %I:%M:%S %p", " %I:%M %p"}) {
      for (const char* zone : {"", " %Ez", " UTC", " GMT"}) {
        if (absl::ParseTime(absl::StrCat(day, clock, zone), text, &time, nullptr)) return time;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<absl::Time> ParseIsoDate(absl::string_view text) {
  return ParseAs(text, {"%E4Y-%m-%d", "%E4Y%m%d"});
}

DateReadings ParseDate(absl::string_view text) {
  // From 2001 to 2286; a shorter number is more likely a date without hyphens.
  constexpr size_t kDigitsOfSeconds = 10;
  constexpr size_t kDigitsOfMilliseconds = 13;
  std::optional<absl::Time> time;
  if (int64_t count = 0; absl::SimpleAtoi(text, &count)) {
    if (text.size() == kDigitsOfSeconds) time = absl::FromUnixSeconds(count);
    if (text.size() == kDigitsOfMilliseconds) time = absl::FromUnixMillis(count);
  }
  if (!time) time = ParseIsoDate(text);
  if (!time) {
    time = ParseAs(text, {"%E4Y/%m/%d", "%E4Y.%m.%d", "%d.%m.%E4Y", "%d.%m.%y", "%d %b %E4Y",
                          "%d-%b-%E4Y", "%d-%b-%y", "%b %d, %E4Y", "%b %d %E4Y", "%a, %d %b %E4Y"});
  }
  if (time) return {time, time};
  return {ParseAs(text, {"%m/%d/%E4Y", "%m/%d/%y", "%m-%d-%E4Y"}),
          ParseAs(text, {"%d/%m/%E4Y", "%d/%m/%y", "%d-%m-%E4Y"})};
}

}  // namespace perflab::formats
