// How the two sides were measured differently.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "analyzer/matrix/cell_values.h"
#include "analyzer/matrix/comparison.h"

namespace perflab::analyzer {

// Of anything that launches tell: a line for what differs on all platforms, and one for each other.
std::vector<std::string> DifferenceNotes(const Comparison& comparison);

v1::Origin OriginOf(const PlatformResults& platform, size_t side);

// Finds the cells of a launch set that compare more than code.
class SideMismatchFinder {
 public:
  explicit SideMismatchFinder(const LaunchSet& launch_set);

  // Why no verdict on these values would hold. Empty if one would.
  std::optional<std::string> Of(std::span<const Observation> base,
                                std::span<const Observation> diff) const;

 private:
  // Empty if all launches agree, as far as they tell.
  absl::flat_hash_map<const v1::Launch*, std::string> processors_;
  absl::flat_hash_map<const v1::Launch*, std::string> architectures_;
};

}  // namespace perflab::analyzer
