// Reads any bytes by detection and as a stated format, and checks what result.h and read.h promise.
// A form feed splits an input into a file and its companion.
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/text/escape.h"
#include "formats/files/read.h"
#include "tests/fuzz/require.h"

namespace perflab::fuzz {
namespace {

void CheckText(absl::string_view value) {
  Require(text::ValidUtf8(value) == value, "text is UTF-8");
}

void CheckValue(const formats::Measurement& measurement, double value) {
  Require(std::isfinite(value), "numbers are finite");
  Require(value >= 0 || measurement.unit != formats::kNanoseconds, "no time is negative");
}

void CheckMeasurement(const formats::Measurement& measurement) {
  for (const std::string* field : {&measurement.benchmark, &measurement.variant,
                                   &measurement.metric, &measurement.unit, &measurement.message}) {
    CheckText(*field);
  }
  Require(!measurement.benchmark.empty() && !measurement.metric.empty(), "names are not empty");
  Require(measurement.variant.empty() ||
              absl::EndsWith(measurement.benchmark, ": " + measurement.variant),
          "a name ends in its variant");
  Require(measurement.metric != formats::kTime || measurement.unit == formats::kNanoseconds,
          "time is in ns");
  const bool has_values = !measurement.launches.empty() || measurement.summary;
  Require(has_values == (measurement.outcome == formats::Outcome::kOk), "only kOk has values");
  for (const std::vector<double>& launch : measurement.launches) {
    Require(!launch.empty(), "no launch is empty");
    for (const double sample : launch) CheckValue(measurement, sample);
  }
  if (measurement.summary) CheckValue(measurement, measurement.summary->centre);
}

void ReadAndCheck(const std::vector<formats::Input>& inputs, absl::string_view format) {
  const absl::StatusOr<formats::ResultSet> reading = formats::Read(inputs, format);
  if (!reading.ok()) {
    Require(absl::IsInvalidArgument(reading.status()), "errors are InvalidArgument");
    Require(absl::StartsWith(reading.status().message(), "new/"), "errors name their file");
    CheckText(reading.status().message());
    return;
  }
  Require(!reading->files.empty(), "success has a file");
  for (const std::string& warning : reading->warnings) CheckText(warning);
  for (const formats::ResultFile& file : reading->files) {
    const formats::Facts& facts = file.results.facts;
    for (const std::string* fact :
         {&facts.host, &facts.os, &facts.os_version, &facts.arch, &facts.processor})
      CheckText(*fact);
    Require(!file.results.measurements.empty(), "each file has a measurement");
    std::set<std::pair<std::string, std::string>> seen;
    for (const formats::Measurement& measurement : file.results.measurements) {
      CheckMeasurement(measurement);
      Require(seen.emplace(measurement.benchmark, measurement.metric).second,
              "each pair appears once");
    }
  }
}

void Run(absl::string_view bytes) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(bytes, absl::MaxSplits('\f', 1));
  std::vector<formats::Input> inputs = {{{"new/sample.json", std::string(bytes)}}};
  if (!parts.second.empty() && !archive::IsArchive(bytes)) {
    inputs = {{{"new/sample.json", parts.first}},
              {{"new/benchmark.json", parts.second}, false},
              {{"new/benchmarks.json", parts.second}, false}};
  }
  ReadAndCheck(inputs, "");
  static const auto& names = *new std::vector(formats::FormatNames());
  ReadAndCheck(inputs, names[bytes.size() % names.size()]);
}

}  // namespace
}  // namespace perflab::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  perflab::fuzz::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
