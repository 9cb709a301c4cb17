#include "common/formats/readers/fields.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "common/formats/syntax/numbers.h"

namespace perflab::formats {

std::optional<Summary> StatedSummary(Json object) {
  Summary summary{.mean = object["mean"].OptionalNumber(),
                  .median = object["median"].OptionalNumber(),
                  .stddev = object["stddev"].OptionalNumber(),
                  .min = object["min"].OptionalNumber(),
                  .max = object["max"].OptionalNumber()};
  if (!summary.median && !summary.mean) return std::nullopt;
  summary.centre = summary.median ? *summary.median : *summary.mean;
  return summary;
}

std::string ParameterList(Json parameters) {
  std::string list;
  for (const Json parameter : parameters.Members()) {
    absl::StrAppend(&list, list.empty() ? "(" : ", ", parameter.key(), "=", parameter.Text());
  }
  return list.empty() ? list : list + ")";
}

uint32_t CoreCount(absl::string_view written) {
  const double cores = ParseNumber(written).value_or(0);
  return cores >= 1 && cores <= std::numeric_limits<uint32_t>::max() ? static_cast<uint32_t>(cores)
                                                                     : 0;
}

std::string CounterMetric(absl::string_view name) {
  const bool taken = name == kTime || name == kCpuTime || name == kAllocated ||
                     name == kAllocations || name == kPeakMemory;
  return absl::StrCat(name, taken || name.empty() ? "_counter" : "");
}

}  // namespace perflab::formats
