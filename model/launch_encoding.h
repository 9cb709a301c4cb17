// From what a reader found to the form in which launches are stored, sent and compared.
#pragma once

#include <span>
#include <vector>

#include "formats/core/result.h"
#include "model/benchmark_metric_table.h"
#include "perflab/v1/result.pb.h"

namespace perflab::model {

v1::Facts ToFacts(const formats::Facts& facts);

// Gives the launch the format, runtime and harness of these results.
void SetOrigin(absl::string_view format, const formats::Facts& facts, v1::Launch& launch);

// Appends `measurements` to the launch.
void AppendMeasurements(std::span<const formats::Measurement> measurements,
                        BenchmarkMetricTable& subjects, v1::Launch& launch);

// Cuts a launch into parts of about a megabyte at most. There is always one.
std::vector<v1::Launch> SplitIntoParts(v1::Launch launch);

// Undoes SplitIntoParts, one part at a time: `part` joins the last launch if it has the same id.
void AppendPart(v1::Launch part, std::vector<v1::Launch>& launches);

// A measurement's samples, by the process that made them.
std::vector<std::span<const double>> SamplesByProcess(const v1::Measurement& measurement);

}  // namespace perflab::model
