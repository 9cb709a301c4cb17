// What `cargo bench` prints around any harness.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "formats/core/collector.h"

namespace perflab::formats {

// Tells a name that two programs have from one that ran twice. Only cargo's standard error names
// the programs.
class CargoTargets {
 public:
  // Every line must be seen, in order.
  void Observe(absl::string_view line);

  // Gives an index for Add, which may be called once all names have been seen.
  size_t ObserveName(Location location, absl::string_view name);
  size_t Add(size_t name_index, Collector& out) const;

 private:
  struct ObservedName {
    Location location;
    absl::string_view target;
    std::string name;
  };

  absl::string_view target_;
  std::vector<ObservedName> names_;
  // Empty for a name that several targets have.
  absl::flat_hash_map<std::string, std::optional<absl::string_view>> targets_;
};

}  // namespace perflab::formats
