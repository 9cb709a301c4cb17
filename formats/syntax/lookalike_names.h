// Finds names that a person would take for one and the same.
#pragma once

#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

namespace perflab::formats {

// Ignores letter case, outer spaces, and Unicode's several ways to write one character.
class LookalikeNames {
 public:
  // An earlier name that looks like `name` but differs. `name` must outlive this object.
  std::optional<absl::string_view> Add(absl::string_view name);

 private:
  absl::flat_hash_map<std::string, absl::string_view> first_by_folded_name_;
};

}  // namespace perflab::formats
