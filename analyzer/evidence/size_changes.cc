#include "analyzer/evidence/size_changes.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "analyzer/evidence/profile_diff.h"
#include "common/output/quantity.h"
#include "common/text/escape.h"
#include "formats/profiles/function_names.h"
#include "formats/syntax/regex.h"
#include "model/inspection_files.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostPartsWithTheChange = 20;
constexpr size_t kMostPartsAgainstIt = 5;

using BytesByName = std::map<std::string, BySide<double>>;

// How a tool lists the parts of a file: a line for each, with its bytes and its name.
struct PartListing {
  absl::string_view tool;
  const RE2& line;
  bool name_comes_first = false;
};

BytesByName BytesOf(const BySide<InspectionFiles>& sides, const PartListing& listing) {
  BytesByName parts;
  for (const size_t side : {kBase, kDiff}) {
    const std::string output = text::ValidUtf8(sides[side].OutputOf(listing.tool));
    for (const absl::string_view line : absl::StrSplit(output, absl::ByAnyChar("\r\n"))) {
      absl::string_view name;
      absl::string_view digits;
      if (!formats::Match(line, listing.line, digits, name)) continue;
      if (listing.name_comes_first) std::swap(name, digits);
      const bool is_symbol = listing.tool == model::kSymbolsTool;
      // The compiler puts a function's unlikely paths apart.
      if (is_symbol) absl::ConsumeSuffix(&name, ".cold");
      if (double bytes = 0; absl::SimpleAtod(digits, &bytes) && std::isfinite(bytes))
        parts[is_symbol ? profiles::Demangled(std::string(name)) : std::string(name)][side] +=
            bytes;
    }
  }
  return parts;
}

// Those that went the way of the whole come first, each kind by size.
Counts PartsThatMoved(const BytesByName& parts, double sign) {
  Counts moved;
  for (const auto& [name, bytes] : parts) {
    if (bytes[kBase] != bytes[kDiff]) moved.push_back(CountOf(name, bytes[kBase], bytes[kDiff]));
  }
  const auto growth = [&](const v1::Evidence::Count& one) {
    return sign * (one.diff() - one.base());
  };
  std::ranges::stable_sort(moved, std::greater<>(), growth);
  const auto with = static_cast<size_t>(
      std::ranges::count_if(moved, [&](const auto& one) { return growth(one) > 0; }));
  const size_t against = std::min(moved.size() - with, kMostPartsAgainstIt);
  moved.erase(moved.begin() + static_cast<ptrdiff_t>(std::min(with, kMostPartsWithTheChange)),
              moved.end() - static_cast<ptrdiff_t>(against));
  return moved;
}

std::string SignedBytes(double bytes) {
  return absl::StrCat(bytes < 0 ? "-" : "+",
                      output::QuantityText(std::abs(bytes), formats::kBytes));
}

const char* SizeChangeText(const v1::Evidence::Count& part, double growth) {
  if (growth > 0) return part.base() == 0 ? "is new" : "grew most";
  return part.diff() == 0 ? "is gone" : "shrank most";
}

std::string SizeSummary(const v1::Movement& series, const v1::Evidence& evidence) {
  const double growth = series.after() - series.before();
  const std::string name = Clipped(evidence.benchmark());
  if (growth == 0) return name + " has the same size.";
  std::string summary = absl::StrCat(
      name, " is ",
      series.before() > 0 ? absl::StrFormat("%.1f%% ", 100 * std::abs(growth) / series.before())
                          : "",
      growth > 0 ? "larger" : "smaller", " (", SignedBytes(growth), ")");
  if (evidence.functions().empty()) return summary + ".";
  const v1::Evidence::Count& top = evidence.functions(0);
  if ((top.diff() - top.base()) / growth <= 0) return summary + ".";

  return absl::StrCat(summary, "; ", profiles::ShortFunctionName(top.name()), " ",
                      SizeChangeText(top, growth), " (", SignedBytes(top.diff() - top.base()),
                      ").");
}

}  // namespace

void ExplainSize(const v1::Movement& series, const BySide<InspectionFiles>& sides,
                 v1::Evidence& evidence) {
  static const RE2 file_line(R"((\d+) (.+))");
  // Not b or B: what starts as zeros takes no room in the file.
  static const RE2 symbol_line(R"(\d+ (\d+) [^bBsS] (.+))");
  static const RE2 section_line(R"((\S+)\s+(\d+)\s+\d+\s*)");
  const BytesByName files = BytesOf(sides, {model::kFilesTool, file_line});
  const BytesByName symbols = BytesOf(sides, {model::kSymbolsTool, symbol_line});
  BytesByName sections = BytesOf(sides, {model::kSectionsTool, section_line, true});
  std::erase_if(sections, [](const auto& one) { return one.first.ends_with("bss"); });

  const double growth = series.after() - series.before();
  const double sign = growth < 0 ? -1 : 1;
  const bool by_file = files.size() > 1;
  Counts named = PartsThatMoved(by_file ? files : symbols, sign);
  const Counts moved_sections = PartsThatMoved(sections, sign);
  const bool by_section = named.empty() && !moved_sections.empty();
  if (by_section) {
    named = moved_sections;
    evidence.add_notes(symbols.empty() ? "It has no symbols, so only its sections can be told."
                                       : "No symbol has changed in size.");
  } else if (!by_file) {
    for (v1::Evidence::Count one : moved_sections) {
      one.set_name("bytes in " + one.name());
      *evidence.add_counts() = std::move(one);
    }
  }
  if (!by_file && sections.empty() && !files.empty())
    evidence.add_notes(
        "It is no program that `nm` and `size` can read, or the machine lacks them.");
  evidence.mutable_functions()->Assign(named.begin(), named.end());
  evidence.set_measure("bytes");
  const char* const part_of_program = by_section ? "section" : "symbol";
  evidence.set_profile_unit(absl::StrCat("bytes, by ", by_file ? "file" : part_of_program));
  evidence.set_summary(SizeSummary(series, evidence));
  if (by_file || by_section || symbols.empty() || growth == 0) return;
  double in_symbols = 0;
  for (const auto& [name, bytes] : symbols) in_symbols += bytes[kDiff] - bytes[kBase];
  evidence.set_accounted(std::clamp(in_symbols / growth, 0.0, 1.0));
  evidence.add_notes(absl::StrCat(
      "Its symbols come to ", SignedBytes(in_symbols), " of ", SignedBytes(growth),
      in_symbols == growth ? "."
                           : "; the rest is strings, tables, debug information and padding."));
}

}  // namespace perflab::analyzer
