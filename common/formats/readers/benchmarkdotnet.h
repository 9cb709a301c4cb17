// What BenchmarkDotNet's JSON and CSV reports have in common.
#pragma once

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "common/formats/result.h"
#include "common/formats/units.h"

namespace perflab::formats {

constexpr std::array kGenerations = {kGen0, kGen1, kGen2};

inline Unit CollectionsUnit() { return {"GCs/1k op"}; }

// An unnamed job is called something like "Job-QXVBRN", which may change from run to run.
inline bool IsGeneratedJobId(absl::string_view id) {
  return absl::ConsumePrefix(&id, "Job-") && id.size() == 6 &&
         std::ranges::all_of(id, absl::ascii_isupper);
}

}  // namespace perflab::formats
