#include "formats/core/units.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats {
namespace {

struct Conversion {
  absl::string_view name;
  double scale;
  absl::string_view spellings;
};

constexpr auto kConversions = std::to_array<Conversion>({
    {kNanoseconds, 1e-3, "ps picosecond picoseconds"},
    {kNanoseconds, 1, "ns nsec nsecs nanos nanosecond nanoseconds"},
    {kNanoseconds, 1e3, "us usec usecs micros microsecond microseconds"},
    {kNanoseconds, 1e6, "ms msec msecs millis millisecond milliseconds"},
    {kNanoseconds, 1e9, "s sec secs second seconds"},
    {kNanoseconds, 60e9, "min mins minute minutes"},
    {kNanoseconds, 3600e9, "h hr hour hours"},
    {kBytes, 1, "b byte bytes"},
    {kBytes, 1e3, "kb"},
    {kBytes, 1e6, "mb"},
    {kBytes, 1e9, "gb"},
    {kBytes, 0x1p10, "kib"},
    {kBytes, 0x1p20, "mib"},
    {kBytes, 0x1p30, "gib"},
});

const Conversion* FindConversion(absl::string_view spelling) {
  static const auto& by_spelling = *[] {
    auto* map = new absl::flat_hash_map<absl::string_view, const Conversion*>;
    for (const Conversion& conversion : kConversions) {
      for (const absl::string_view word : absl::StrSplit(conversion.spellings, ' ')) {
        map->emplace(word, &conversion);
      }
    }
    return map;
  }();
  const auto found = by_spelling.find(spelling);
  return found == by_spelling.end() ? nullptr : found->second;
}

bool IsTime(absl::string_view spelling) {
  const Conversion* conversion = FindConversion(spelling);
  return conversion != nullptr && conversion->name == kNanoseconds;
}

template <size_t N>
bool IsAmong(absl::string_view word, const std::array<absl::string_view, N>& words) {
  return std::ranges::find(words, word) != words.end();
}

constexpr auto kOperationWords =
    std::to_array<absl::string_view>({"", "op", "iter", "iteration", "operation", "call", "loop"});
constexpr auto kRateWords = std::to_array<absl::string_view>(
    {"hz", "khz", "mhz", "fps", "qps", "rps", "tps", "iops", "bps", "kbps", "mbps", "gbps", "flops",
     "mflops", "gflops", "tflops"});

// The count in a rate: "MiB", "ops", "Kelem".
Unit CommonAmount(absl::string_view written) {
  Unit amount = NormaliseUnit(written);
  if (amount.name == kBytes) return amount;
  constexpr auto kCounted = std::to_array<absl::string_view>(
      {"op", "req", "request", "elem", "item", "msg", "row", "flop", "bit", "b", "hz"});
  const auto singular = [](absl::string_view word) {
    return std::string(absl::StripSuffix(absl::AsciiStrToLower(word), "s"));
  };
  amount.name = singular(written);
  char prefix = written.empty() ? ' ' : written[0];
  if (prefix == 'k') prefix = 'K';
  const size_t power = absl::string_view("KMGT").find(prefix);
  if (power != absl::string_view::npos && IsAmong(singular(written.substr(1)), kCounted))
    amount = {singular(written.substr(1)), std::pow(1e3, power + 1)};
  if (IsAmong(amount.name, kOperationWords) || amount.name == "1" || amount.name == "it" ||
      amount.name == "hz")
    amount.name = "op";
  if (amount.name == "request" || amount.name == "r") amount.name = "req";
  if (amount.name == "b") amount.name = "bit";
  return amount;
}

}  // namespace

Unit NormaliseUnit(absl::string_view written) {
  written = TrimSpaces(written);
  if (written == kNanoseconds) return {std::string(kNanoseconds)};
  const std::string spelling = absl::StrReplaceAll(
      absl::AsciiStrToLower(written),
      {{"\u00b5", "u"}, {"\u03bc", "u"}, {"\u039c", "u"}, {" per ", "/"}, {"_per_", "/"}});
  const size_t slash = std::min(spelling.rfind('/'), spelling.size());
  const absl::string_view amount = TrimSpaces(absl::string_view(spelling).substr(0, slash));
  const absl::string_view per = TrimSpaces(absl::ClippedSubstr(spelling, slash + 1));

  const Conversion* conversion = FindConversion(amount);
  // "Mb" may mean bits, though a file that is all in lower case says nothing by "mb".
  const bool maybe_bits = conversion != nullptr && conversion->name == kBytes &&
                          amount.size() > 1 && absl::ascii_isupper(written.front()) &&
                          written[amount.size() - 1] == 'b';
  if (conversion != nullptr && !maybe_bits && IsAmong(per, kOperationWords)) {
    return {std::string(conversion->name), conversion->scale};
  }
  const bool rate = (IsTime(per) && !IsTime(amount)) || IsAmong(spelling, kRateWords);
  return {std::string(written), 1, rate ? Direction::kHigherIsBetter : Direction::kLowerIsBetter};
}

absl::string_view MetricForUnit(const Unit& unit) {
  if (unit.name == kNanoseconds) return kTime;
  return unit.direction == Direction::kHigherIsBetter ? kThroughput : "value";
}

Unit CounterUnit(absl::string_view written) {
  Unit unit = NormaliseUnit(written);
  if (unit.direction == Direction::kLowerIsBetter && unit.name != kNanoseconds &&
      unit.name != kBytes) {
    unit.direction = Direction::kUnknown;
  }
  return unit;
}

Unit CommonUnit(absl::string_view written) {
  Unit unit = NormaliseUnit(written);
  if (unit.direction != Direction::kHigherIsBetter) return unit;
  const std::string rate = absl::StrReplaceAll(unit.name, {{" per ", "/"}, {"_per_", "/"}});
  absl::string_view counted = rate;
  double seconds = 1;
  if (const size_t slash = rate.rfind('/'); slash != std::string::npos) {
    seconds = NormaliseUnit(counted.substr(slash + 1)).scale * 1e-9;
    counted = TrimSpaces(counted.substr(0, slash));
  } else if (absl::EndsWithIgnoreCase(rate, "ps") && !absl::EndsWithIgnoreCase(rate, "ops")) {
    counted.remove_suffix(2);
  }
  // Bytes would be spelt with a capital.
  const Unit amount = counted == "b" ? Unit{"bit"} : CommonAmount(counted);
  return {amount.name + "/s", amount.scale / seconds, unit.direction};
}

}  // namespace perflab::formats
