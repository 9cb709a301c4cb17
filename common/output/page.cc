#include "common/output/page.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/text/escape.h"

namespace perflab::output {
namespace {

// A longer cell pushes its own row out of line, instead of widening every row.
constexpr size_t kWidestColumn = 100;
// Markdown's least.
constexpr size_t kNarrowestColumn = 3;

std::string Coloured(const std::string& text, Tone tone) {
  if (tone == Tone::kNeutral) return text;
  return absl::StrCat(tone == Tone::kBad ? "\x1b[31m" : "\x1b[32m", text, "\x1b[0m");
}

std::string Padded(const std::string& text, size_t width, Align align) {
  const std::string padding(width - std::min(width, text::DisplayWidth(text)), ' ');
  return align == Align::kRight ? padding + text : text + padding;
}

}  // namespace

void Page::StartBlock() {
  if (std::exchange(needs_gap_, true)) out_ << '\n';
}

std::string Page::Escape(absl::string_view text) const {
  if (style_ == Style::kHtml) return text::EscapeHtml(text);
  return style_ == Style::kMarkdown ? text::EscapeMarkdown(text) : text::Printable(text);
}

std::string Page::Linked(const Text& text) const {
  const std::string& url = text.link;
  if (!(url.starts_with("https://") || url.starts_with("http://")) ||
      !std::ranges::all_of(url, absl::ascii_isgraph) ||
      url.find_first_of("()<>\\|\"") != std::string::npos)
    return Escape(text.text);
  if (style_ == Style::kMarkdown) return absl::StrCat("[", Escape(text.text), "](", url, ")");
  if (style_ != Style::kHtml) return Escape(text.text);
  return absl::StrCat("<a href=\"", Escape(url), "\">", Escape(text.text), "</a>");
}

void Page::Heading(absl::string_view heading) {
  StartBlock();
  if (style_ == Style::kMarkdown) {
    out_ << "### " << Escape(heading) << '\n';
    return;
  }
  if (style_ == Style::kHtml) {
    out_ << "<h2>" << Escape(heading) << "</h2>\n";
    return;
  }
  const bool bold = style_ == Style::kColoured;
  out_ << (bold ? "\x1b[1m" : "") << Escape(heading) << (bold ? "\x1b[0m\n" : "\n");
  needs_gap_ = false;
}

void Page::Paragraph(absl::string_view paragraph) {
  StartBlock();
  const bool html = style_ == Style::kHtml;
  out_ << (html ? "<p>" : "") << Escape(paragraph) << (html ? "</p>\n" : "\n");
}

void Page::Link(const Text& text, const std::string& image) {
  StartBlock();
  if (style_ == Style::kHtml) {
    out_ << "<p>" << Linked(text) << "</p>\n";
  } else if (style_ != Style::kMarkdown) {
    out_ << Escape(text.text) << ": " << Escape(text.link) << '\n';
  } else {
    if (!image.empty()) out_ << '!' << Linked({.text = text.text, .link = image}) << "\n\n";
    out_ << Linked(text) << '\n';
  }
}

void Page::List(const std::vector<std::string>& items) {
  if (items.empty()) return;
  StartBlock();
  const bool html = style_ == Style::kHtml;
  if (html) out_ << "<ul>\n";
  for (const std::string& item : items) out_ << (html ? "<li>" : "- ") << Escape(item) << '\n';
  if (html) out_ << "</ul>\n";
}

void Page::HtmlTable(const TextTable& table) {
  std::vector<size_t> shown;
  for (size_t at = 0; at < table.columns.size(); ++at) {
    const auto is_filled = [&](const std::vector<Text>& row) { return !row[at].text.empty(); };
    if (table.columns[at].always || std::ranges::any_of(table.rows, is_filled)) shown.push_back(at);
  }
  const auto side = [&](size_t at) {
    return table.columns[at].align == Align::kRight ? "right" : "left";
  };
  StartBlock();
  out_ << R"(<div class="table" tabindex="0"><table><tr>)";
  for (const size_t at : shown)
    out_ << "<th class=\"" << side(at) << "\">" << Escape(table.columns[at].title) << "</th>";
  for (const std::vector<Text>& row : table.rows) {
    out_ << "\n<tr>";
    for (const size_t at : shown) {
      const Tone tone = row[at].tone;
      out_ << "<td class=\"" << side(at)
           << (tone == Tone::kNeutral ? "" : (tone == Tone::kBad ? " bad" : " good")) << "\">"
           << Linked(row[at]) << "</td>";
    }
  }
  out_ << "</table></div>\n";
}

void Page::Table(const TextTable& table) {
  if (style_ == Style::kHtml) return HtmlTable(table);
  const bool markdown = style_ == Style::kMarkdown;
  // The titles, the rule, then the rows.
  std::vector<std::vector<std::string>> lines(table.rows.size() + 2);
  for (size_t at = 0; at < table.columns.size(); ++at) {
    const TextColumn& column = table.columns[at];
    std::vector<std::string> cells;
    size_t width = 0;
    for (const std::vector<Text>& row : table.rows) {
      width = std::max(width, text::DisplayWidth(cells.emplace_back(Linked(row[at]))));
    }
    if (width == 0 && !column.always && !table.rows.empty()) continue;
    const std::string title = Escape(column.title);
    width = std::clamp(std::max(width, text::DisplayWidth(title)), kNarrowestColumn, kWidestColumn);
    lines[0].push_back(Padded(title, width, column.align));
    lines[1].emplace_back(width, '-');
    if (markdown && column.align == Align::kRight) lines[1].back().back() = ':';
    for (size_t row = 0; row < cells.size(); ++row) {
      const Tone tone = style_ == Style::kColoured ? table.rows[row][at].tone : Tone::kNeutral;
      lines[row + 2].push_back(Coloured(Padded(cells[row], width, column.align), tone));
    }
  }
  StartBlock();
  for (const std::vector<std::string>& cells : lines) {
    if (markdown) {
      out_ << "| " << absl::StrJoin(cells, " | ") << " |\n";
    } else {
      out_ << absl::StripTrailingAsciiWhitespace(absl::StrJoin(cells, "  ")) << '\n';
    }
  }
}

void Page::Figure(const std::vector<std::string>& lines) {
  StartBlock();
  const std::string figure = absl::StrJoin(
      lines, "\n", [](std::string* out, const auto& line) { *out += text::Printable(line); });
  if (style_ == Style::kHtml) {
    out_ << R"(<pre tabindex="0">)";
    for (const std::string& line : lines) out_ << Escape(line) << '\n';
    out_ << "</pre>\n";
    return;
  }
  std::string fence = "```";
  while (absl::StrContains(figure, fence)) fence += '`';
  fence = style_ == Style::kMarkdown ? fence + "\n" : "";
  out_ << fence << figure << '\n' << fence;
}

}  // namespace perflab::output
