// What Google Benchmark's outputs have in common.
#pragma once

#include <string>
#include <vector>

#include "formats/core/collector.h"
#include "formats/readers/common_fields.h"

namespace perflab::formats::google_benchmark {

// The metric and unit of a counter.
MetricAndUnit DescribeCounter(absl::string_view key);

// What the rows of aggregates state of one measurement.
struct Aggregates {
  Location location;
  Summary summary;
};

// A row of the console or the CSV, where only a suffix marks an aggregate.
struct TableRow {
  struct Value {
    MetricAndUnit metric;
    double number;
    bool is_coarse = false;
  };

  Location location;
  absl::string_view name;
  absl::string_view iterations;  // In an aggregate, the count of repetitions.
  std::vector<Value> values;
  Outcome outcome = Outcome::kOk;
  absl::string_view message;
};

// The rows of one run.
void AddRows(const std::vector<TableRow>& rows, Collector& out);

// From "Run on (8 X 3600 MHz CPU s)".
uint32_t CoresIn(absl::string_view text);

}  // namespace perflab::formats::google_benchmark
