// Which names mean one benchmark, though they picked up something from a machine or a run.
// docs/design/comparing.md lists the rules.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

namespace perflab::analyzer {

struct ReportedName {
  absl::string_view name;
  absl::string_view format;
  uint32_t cores = 0;
  bool measured = true;
  absl::string_view definition;
};

// `sides` has the distinct names of each side of each platform. Gives each name that is another's
// the first of them. Two names that one side has are never the same benchmark.
absl::flat_hash_map<std::string, std::string> FindBenchmarkAliases(
    std::span<const std::vector<ReportedName>> sides);

}  // namespace perflab::analyzer
