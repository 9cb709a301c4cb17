#include "formats/profiles/perf_stat.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace perflab::profiles {
namespace {

// Each kind of core has a line, scaled as if all the time had been spent on that kind.
class InstructionLines {
 public:
  void Add(std::span<const absl::string_view> fields) {
    enum Field : uint8_t { kCount, kUnit, kEvent, kRunTime, kPercentOfTime };
    if (fields.size() <= kPercentOfTime || !absl::StrContains(fields[kEvent], "instructions") ||
        NumberOf(fields[kCount]) <= 0)
      return;
    weighted_sum_ += NumberOf(fields[kCount]) * NumberOf(fields[kPercentOfTime]);
    percent_ += NumberOf(fields[kPercentOfTime]);
  }

  double Count() const { return percent_ > 0 ? weighted_sum_ / percent_ : 0; }

  static double NumberOf(absl::string_view field) {
    double number = 0;
    const bool read = absl::SimpleAtod(absl::StrReplaceAll(field, {{",", "."}}), &number);
    return read && std::isfinite(number) ? number : 0;
  }

 private:
  double weighted_sum_ = 0;
  double percent_ = 0;
};

std::vector<absl::string_view> FieldsOf(absl::string_view line) {
  return absl::StrSplit(line, absl::StrContains(line, ';') ? ';' : ',');
}

}  // namespace

std::optional<double> CountedInstructions(absl::string_view csv) {
  double sum = 0;
  for (const absl::string_view command : absl::StrSplit(csv, "# started on")) {
    InstructionLines lines;
    for (const absl::string_view line : absl::StrSplit(command, '\n')) lines.Add(FieldsOf(line));
    sum += lines.Count();
  }
  return sum > 0 ? std::optional(sum) : std::nullopt;
}

std::optional<double> SteadyInstructionRate(absl::string_view csv) {
  std::map<double, InstructionLines> by_end;
  for (const absl::string_view line : absl::StrSplit(csv, '\n')) {
    const std::vector<absl::string_view> fields = FieldsOf(line);
    if (const double end = InstructionLines::NumberOf(fields.front()); end > 0)
      by_end[end].Add(std::span(fields).subspan(1));
  }
  std::vector<double> rates;
  rates.reserve(by_end.size());
  for (double start = 0; const auto& [end, lines] : by_end) {
    rates.push_back(lines.Count() / ((end - start) * 1e9));
    start = end;
  }
  const std::span<double> late = std::span(rates).subspan(rates.size() / 2);
  std::ranges::sort(late);
  if (late.empty() || late[late.size() / 2] <= 0) return std::nullopt;
  return late[late.size() / 2];
}

}  // namespace perflab::profiles
