#include "common/output/quantity.h"

#include <array>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace perflab::output {
namespace {

std::string FourDigits(double value, bool keep_zeros) {
  const double size = std::abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return absl::StrFormat("%.4g", value);
  if (size == 0 || size >= 1000 || (!keep_zeros && value == std::round(value))) {
    return absl::StrFormat("%.0f", value);
  }
  return absl::StrFormat("%.*f", 3 - static_cast<int>(std::floor(std::log10(size))), value);
}

// "10.6 GB/s" and "1.25M ops/s". Empty for anything but a large rate.
std::string LargeRate(double value, absl::string_view unit) {
  constexpr absl::string_view kPrefixes = "kMGTP";
  const bool bytes = unit == "B/s" || unit == "MB/s";
  if (!absl::StrContains(unit, '/') || std::abs(value) < (bytes ? 1e3 : 1e5)) return "";
  size_t power = unit == "MB/s" ? 2 : 0;
  for (; std::abs(value) >= 999.5 && power < kPrefixes.size(); ++power) value /= 1000;
  const char prefix = kPrefixes[power - 1];
  return bytes ? absl::StrFormat("%.3g %cB/s", value, prefix)
               : absl::StrFormat("%.3g%c %s", value, prefix, unit);
}

}  // namespace

std::string QuantityText(double value, absl::string_view unit) {
  if (std::string rate = LargeRate(value, unit); !rate.empty()) return rate;
  const bool is_time = unit == "ns";
  if (is_time || unit == "B") {
    constexpr std::array<absl::string_view, 3> kTimes = {"us", "ms", "s"};
    constexpr std::array<absl::string_view, 3> kSizes = {"KiB", "MiB", "GiB"};
    const double step = is_time ? 1000 : 1024;
    for (const absl::string_view larger : is_time ? kTimes : kSizes) {
      if (std::abs(value) < step) break;
      value /= step;
      unit = larger;
    }
  }
  return absl::StrCat(FourDigits(value, is_time), unit.empty() ? "" : " ", unit);
}

std::string RatioText(double ratio) {
  return ratio < 0.01 || ratio >= 1e6 ? absl::StrFormat("%.2g", ratio)
                                      : absl::StrFormat("%.2f", ratio);
}

std::string CountText(uint64_t count, absl::string_view noun) {
  if (count == 1) return absl::StrCat(count, " ", noun);
  const bool takes_es = noun.back() == 'h' || noun.back() == 's';
  return absl::StrCat(count, " ", noun, takes_es ? "es" : "s");
}

}  // namespace perflab::output
