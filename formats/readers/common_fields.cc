#include "formats/readers/common_fields.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "common/text/escape.h"
#include "formats/core/units.h"
#include "formats/syntax/numbers.h"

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

std::string Versioned(absl::string_view name, absl::string_view version) {
  return version.empty() ? "" : absl::StrCat(name, name.empty() ? "" : " ", version);
}

double PrintedNumber(absl::string_view written, Source& source, Location location) {
  const Quantity quantity = NumberStyle::PreferringPoints().Parse(written, source, location);
  if (!quantity.unit.empty())
    source.Fail(location, "the value ", text::Quoted(written), " is not a number");
  return quantity.value;
}

double PrintedTime(absl::string_view number, absl::string_view unit, Source& source,
                   Location location) {
  const Unit time = NormaliseUnit(unit == "m" ? "min" : unit);
  if (time.name != kNanoseconds)
    source.Fail(location, text::Quoted(unit), " is not a unit of time");
  return PrintedNumber(number, source, location) * time.scale;
}

void FailAsDamaged(absl::string_view line, Source& source) {
  source.Fail(source.LocationOf(line), "the result ", text::Quoted(line),
              " is cut off, or mixed with other output; run the benchmarks or copy the file again");
}

}  // namespace perflab::formats
