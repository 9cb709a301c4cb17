#include "common/output/page.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/system/parallel.h"
#include "common/text/escape.h"

namespace perflab::output {
namespace {

// A longer cell pushes its own row out of line, instead of widening every row.
constexpr size_t kWidestColumn = 100;
// The least that Markdown takes.
constexpr size_t kNarrowestColumn = 3;

// The lines of a table that is written as text.
constexpr size_t kTitleLine = 0;
constexpr size_t kRuleLine = 1;
constexpr size_t kFirstRowLine = 2;

// Terminal escape codes.
constexpr const char* kRed = "\x1b[31m";
constexpr const char* kGreen = "\x1b[32m";
constexpr const char* kBold = "\x1b[1m";
constexpr const char* kReset = "\x1b[0m";

void AppendCell(absl::string_view text, size_t padding, Align align, Tone tone, std::string& line) {
  if (tone != Tone::kNeutral) line += tone == Tone::kBad ? kRed : kGreen;
  if (align == Align::kRight) line.append(padding, ' ');
  line.append(text.data(), text.size());
  if (align == Align::kLeft) line.append(padding, ' ');
  if (tone != Tone::kNeutral) line += kReset;
}

// True for a web address that cannot break out of a Markdown or HTML link.
bool IsSafeLink(const std::string& url) {
  return (url.starts_with("https://") || url.starts_with("http://")) &&
         std::ranges::all_of(url, absl::ascii_isgraph) &&
         url.find_first_of("()<>\\|\"") == std::string::npos;
}

// To append to a cell's other classes.
const char* HtmlClassOf(Tone tone) {
  if (tone == Tone::kNeutral) return "";
  return tone == Tone::kBad ? " bad" : " good";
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
  if (!IsSafeLink(url)) return Escape(text.text);
  if (style_ == Style::kMarkdown) return absl::StrCat("[", Escape(text.text), "](", url, ")");
  if (style_ != Style::kHtml) return Escape(text.text);
  return absl::StrCat("<a href=\"", Escape(url), "\">", Escape(text.text), "</a>");
}

void Page::Title(absl::string_view title) {
  if (style_ == Style::kMarkdown || style_ == Style::kHtml) {
    StartBlock();
    const bool html = style_ == Style::kHtml;
    out_ << (html ? "<h1>" : "## ") << Escape(title) << (html ? "</h1>\n" : "\n");
  } else {
    Heading(title);
    needs_gap_ = true;
  }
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
  out_ << (bold ? kBold : "") << Escape(heading) << (bold ? kReset : "") << '\n';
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
    if (table.columns[at].shown_if_empty || std::ranges::any_of(table.rows, is_filled))
      shown.push_back(at);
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
      out_ << "<td class=\"" << side(at) << HtmlClassOf(row[at].tone) << "\">" << Linked(row[at])
           << "</td>";
    }
  }
  out_ << "</table></div>\n";
}

void Page::Table(const TextTable& table) {
  if (style_ == Style::kHtml) return HtmlTable(table);
  const bool markdown = style_ == Style::kMarkdown;
  std::vector<std::string> lines(kFirstRowLine + table.rows.size());
  std::vector<std::string> cells(lines.size());
  std::vector<size_t> widths(lines.size());
  for (size_t at = 0; at < table.columns.size(); ++at) {
    const TextColumn& column = table.columns[at];
    size_t width = 0;
    for (size_t line = kFirstRowLine; line < lines.size(); ++line) {
      cells[line] = Linked(table.rows[line - kFirstRowLine][at]);
      widths[line] = text::DisplayWidth(cells[line]);
      width = std::max(width, widths[line]);
    }
    if (width == 0 && !column.shown_if_empty && !table.rows.empty()) continue;
    cells[kTitleLine] = Escape(column.title);
    widths[kTitleLine] = text::DisplayWidth(cells[kTitleLine]);
    width = std::clamp(std::max(width, widths[kTitleLine]), kNarrowestColumn, kWidestColumn);
    cells[kRuleLine].assign(width, '-');
    widths[kRuleLine] = width;
    if (markdown && column.align == Align::kRight) cells[kRuleLine].back() = ':';
    for (size_t line = 0; line < lines.size(); ++line) {
      const bool coloured = style_ == Style::kColoured && line >= kFirstRowLine;
      const Tone tone = coloured ? table.rows[line - kFirstRowLine][at].tone : Tone::kNeutral;
      if (!lines[line].empty()) lines[line] += markdown ? " | " : "  ";
      AppendCell(cells[line], width - std::min(width, widths[line]), column.align, tone,
                 lines[line]);
    }
  }
  StartBlock();
  for (const std::string& line : lines) {
    if (markdown) {
      out_ << "| " << line << " |\n";
    } else {
      out_ << absl::StripTrailingAsciiWhitespace(line) << '\n';
    }
  }
}

void Page::Sections(size_t count, const std::function<void(size_t, Page&)>& write) {
  constexpr size_t kMostSectionsInMemory = 256;
  constexpr size_t kSectionsPerThread = 32;
  struct Section {
    std::ostringstream text;
    bool needs_gap = false;
  };
  for (size_t first = 0; first < count; first += kMostSectionsInMemory) {
    std::vector<Section> sections(std::min(kMostSectionsInMemory, count - first));
    system::ParallelFor(sections.size(), sections.size() / kSectionsPerThread, [&](size_t at) {
      Page page(sections[at].text, style_);
      write(first + at, page);
      sections[at].needs_gap = page.needs_gap_;
    });
    for (const Section& section : sections) {
      if (section.text.view().empty()) continue;
      StartBlock();
      out_ << section.text.view();
      needs_gap_ = section.needs_gap;
    }
  }
}

void Page::Widget(absl::string_view kind, const std::map<std::string, std::string>& data) {
  if (style_ != Style::kHtml) return;
  out_ << "<div class=\"" << kind << '"';
  for (const auto& [name, value] : data)
    out_ << " data-" << name << "=\"" << text::EscapeHtml(value) << '"';
  out_ << "></div>\n";
}

void Page::Preformatted(const std::vector<std::string>& lines) {
  StartBlock();
  if (style_ == Style::kHtml) {
    out_ << R"(<pre tabindex="0">)";
    for (const std::string& line : lines) out_ << Escape(line) << '\n';
    out_ << "</pre>\n";
    return;
  }
  const std::string block = absl::StrJoin(
      lines, "\n", [](std::string* out, const auto& line) { *out += text::Printable(line); });
  if (style_ != Style::kMarkdown) {
    out_ << block << '\n';
    return;
  }
  std::string fence = "```";
  while (absl::StrContains(block, fence)) fence += '`';
  out_ << fence << '\n' << block << '\n' << fence << '\n';
}

}  // namespace perflab::output
