// What BenchmarkDotNet's reports have in common.
#pragma once

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "formats/core/collector.h"
#include "formats/core/units.h"
#include "formats/syntax/csv_table.h"

namespace perflab::formats {

constexpr std::array kGenerations = {kGen0, kGen1, kGen2};

inline Unit CollectionsUnit() { return {"GCs/1k op"}; }

// Of ".NET 8.0.7 (8.0.724.31311)", what precedes the bracket.
inline absl::string_view RuntimeName(absl::string_view written) {
  return written.substr(0, written.find(" ("));
}

// Likewise of "Linux Ubuntu 24.04.2 LTS (Noble Numbat)", without the first word.
inline absl::string_view SystemName(absl::string_view written) {
  return absl::StripPrefix(RuntimeName(written), "Linux ");
}

// Reads the table of a CSV or Markdown report. `type` goes before its methods, if it is not empty.
void ReadBenchmarkDotNetTable(const CsvTable& table, absl::string_view type, Source& source,
                              Collector& out);

// An unnamed job is called something like "Job-QXVBRN", which may change from run to run.
inline bool IsGeneratedJobId(absl::string_view id) {
  return absl::ConsumePrefix(&id, "Job-") && id.size() == 6 &&
         std::ranges::all_of(id, absl::ascii_isupper);
}

}  // namespace perflab::formats
