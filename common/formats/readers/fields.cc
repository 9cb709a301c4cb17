#include "common/formats/readers/fields.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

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
  uint32_t cores = 0;
  return absl::SimpleAtoi(written, &cores) ? cores : 0;
}

}  // namespace perflab::formats
