#include "formats/syntax/xml.h"

#include <algorithm>
#include <pugixml.hpp>

#include "common/text/escape.h"
#include "formats/syntax/syntax_limits.h"

namespace perflab::formats {
namespace {

class ElementLister {
 public:
  ElementLister(Source& source, Location start) : source_(source), start_(start) {}

  void AddChildren(pugi::xml_node holder, std::optional<size_t> parent, int depth) {
    for (const pugi::xml_node node : holder.children()) {
      if (node.type() != pugi::node_element || !source_.ok()) continue;
      const Location location = start_ + static_cast<Location>(node.offset_debug());
      if (depth == kMaxNesting) {
        source_.Fail(location, "the XML is nested deeper than the limit of ", kMaxNesting,
                     " levels");
      }
      XmlElement element{node.name(), location, parent, text::ValidUtf8(node.child_value())};
      for (const pugi::xml_attribute attribute : node.attributes()) {
        // A numeric reference can spell what is not a character.
        element.attributes.emplace_back(attribute.name(), text::ValidUtf8(attribute.value()));
      }
      elements_.push_back(std::move(element));
      AddChildren(node, elements_.size() - 1, depth + 1);
    }
  }

  std::vector<XmlElement> TakeElements() { return std::move(elements_); }

 private:
  Source& source_;
  Location start_;
  std::vector<XmlElement> elements_;
};

}  // namespace

absl::string_view XmlElement::Attribute(absl::string_view key) const {
  const auto found =
      std::ranges::find_if(attributes, [&](const auto& pair) { return pair.first == key; });
  return found == attributes.end() ? absl::string_view() : found->second;
}

std::vector<XmlElement> ParseXml(Source& source, Location start) {
  const absl::string_view xml = source.text().substr(start);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    source.Fail(start + static_cast<Location>(parsed.offset), "the XML is cut off or invalid (",
                parsed.description(), "); run the benchmarks or copy the file again");
    return {};
  }
  ElementLister lister(source, start);
  lister.AddChildren(document, std::nullopt, 0);
  return lister.TakeElements();
}

}  // namespace perflab::formats
