// Text for people: on a terminal, as Markdown or as HTML. Whatever is handed in is written as
// plain text.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace perflab::output {

enum class Style : uint8_t { kPlain, kColoured, kMarkdown, kHtml };
enum class Tone : uint8_t { kNeutral, kGood, kBad };
enum class Align : uint8_t { kLeft, kRight };

struct Text {
  std::string text;
  Tone tone = Tone::kNeutral;
  std::string link;  // An http or https URL, or else ignored.
};

struct TextColumn {
  std::string title;
  Align align = Align::kLeft;
  bool shown_if_empty = false;  // Otherwise it is left out if all its cells are empty.
};

struct TextTable {
  std::vector<TextColumn> columns;
  std::vector<std::vector<Text>> rows;
};

// Writes blocks, with the right space between them.
class Page {
 public:
  Page(std::ostream& out, Style style) : out_(out), style_(style) {}

  Style style() const { return style_; }

  // A heading above all others.
  void Title(absl::string_view title);
  void Heading(absl::string_view heading);
  void Paragraph(absl::string_view paragraph);
  void List(const std::vector<std::string>& items);
  // A paragraph of one link. In Markdown it shows `image`, if that is a URL.
  void Link(const Text& text, const std::string& image = "");
  void Table(const TextTable& table);

  // Lines whose spacing matters. Nothing in them is markup, so they can be copied as they are.
  void Preformatted(const std::vector<std::string>& lines);

  // An empty element for a page's script to fill, with its data. Only HTML has it.
  void Widget(absl::string_view kind, const std::map<std::string, std::string>& data);

  // As if `write` were called with this page for each index in turn, but on every core.
  void Sections(size_t count, const std::function<void(size_t, Page&)>& write);

 private:
  void StartBlock();
  std::string Escape(absl::string_view text) const;
  std::string Linked(const Text& text) const;
  void HtmlTable(const TextTable& table);

  std::ostream& out_;
  Style style_;
  bool needs_gap_ = false;
};

}  // namespace perflab::output
