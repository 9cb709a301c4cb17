// The elements and attributes of an XML file, as a flat list.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "formats/syntax/source.h"

namespace perflab::formats {

struct XmlElement {
  std::string name;
  Location location;
  std::optional<size_t> parent;  // Its position in the list.
  std::string text;
  std::vector<std::pair<std::string, std::string>> attributes;

  // Empty if there is none.
  absl::string_view Attribute(absl::string_view key) const;
};

// The elements from `start` on, in the file's order. Fails the source if they are not well formed.
// Entities that the file defines are not expanded.
std::vector<XmlElement> ParseXml(Source& source, Location start);

}  // namespace perflab::formats
