#include "tests/compatibility/transcript.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <stdexcept>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace perflab::test {
namespace {

using Value = nlohmann::ordered_json;
using Strings = std::vector<std::string>;

Strings NonEmpty(const std::string& text, char separator) {
  return absl::StrSplit(text, separator, absl::SkipEmpty());
}

// Of a JSON array, one JSON object, or JSON lines.
Value RowsOf(const std::string& output) {
  if (Value::accept(output)) {
    const Value whole = Value::parse(output);
    return whole.is_array() ? whole : Value::array({whole});
  }
  Value rows = Value::array();
  for (const std::string& line : NonEmpty(output, '\n')) rows.push_back(Value::parse(line));
  return rows;
}

Strings ColumnsOf(const std::string& output, const std::string& format) {
  if (format == "csv") return NonEmpty(output.substr(0, output.find('\n')), ',');
  const Value rows = RowsOf(output);
  // Whoever parses the output relies on this too.
  Strings columns = {output.starts_with('[') ? "(array)" : "(objects)"};
  if (rows.empty()) return columns;
  for (const auto& column : rows.front().items()) columns.push_back(column.key());
  return columns;
}

void EraseKeys(Value& value, const Strings& keys) {
  if (!value.is_structured()) return;
  if (value.is_object()) {
    for (const std::string& key : keys) value.erase(key);
  }
  for (Value& inner : value) EraseKeys(inner, keys);
}

// `choice` is empty, "only=KEY,..." or "but=KEY,...".
Strings ValuesOf(const std::string& output, const std::string& choice) {
  const Strings keys = NonEmpty(choice.substr(choice.find('=') + 1), ',');
  Strings lines;
  for (Value row : RowsOf(output)) {
    if (choice.starts_with("only=")) {
      Value chosen;
      for (const std::string& key : keys) chosen[key] = row.at(key);
      row = std::move(chosen);
    } else {
      EraseKeys(row, keys);
    }
    lines.push_back(row.dump());
  }
  return lines;
}

// Today's objects may have more keys, and its arrays more elements.
std::optional<std::string> FirstLoss(const Value& released, const Value& today,
                                     const std::string& place) {
  if (released.is_object() && today.is_object()) {
    for (const auto& item : released.items()) {
      const std::string inner = place + "." + item.key();
      if (!today.contains(item.key())) return inner + " is missing";
      if (auto loss = FirstLoss(item.value(), today[item.key()], inner)) return loss;
    }
    return std::nullopt;
  }
  if (released.is_array() && today.is_array()) {
    auto next = today.begin();
    for (size_t at = 0; at < released.size(); ++at, ++next) {
      const auto lacks = [&](const Value& one) {
        return FirstLoss(released[at], one, absl::StrCat(place, "[", at, "]"));
      };
      if (next == today.end()) return absl::StrCat(place, " lacks ", released[at].dump());
      const auto first = next;
      next = std::find_if_not(next, today.end(), lacks);
      if (next == today.end()) return lacks(*first);
    }
    return std::nullopt;
  }
  if (released == today) return std::nullopt;
  return absl::StrCat(place, " was ", released.dump(), ", and is ", today.dump());
}

// The words of a released line that are missing from the nearest of today's.
Strings LostWords(const std::string& released, const Strings& today) {
  const Strings words = NonEmpty(released, ' ');
  Strings fewest = words;
  for (const std::string& line : today) {
    const Strings kept = NonEmpty(line, ' ');
    Strings lost = words;
    std::erase_if(lost, [&](const auto& word) { return std::ranges::count(kept, word) > 0; });
    if (lost.size() < fewest.size()) fewest = lost;
  }
  return fewest;
}

bool IsKind(const std::string& word) {
  return std::set<std::string>{"start", "stop", "run", "words", "columns", "values"}.contains(
             word) ||
         word.starts_with("values:only=") || word.starts_with("values:but=");
}

}  // namespace

std::vector<Entry> ParseTranscript(const std::string& text) {
  std::vector<Entry> entries;
  std::string comments;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (line.empty() || line.front() == '#') {
      absl::StrAppend(&comments, line, "\n");
    } else if (absl::StartsWith(line, "  ") && !entries.empty()) {
      entries.back().answer.emplace_back(line.substr(2));
    } else {
      const std::pair<std::string, std::string> parts =
          absl::StrSplit(line, absl::MaxSplits(' ', 1));
      if (!IsKind(parts.first))
        throw std::runtime_error(absl::StrCat("a transcript's entry has no known kind: ", line));
      entries.push_back({.kind = parts.first, .command = parts.second, .comments = comments});
      comments.clear();
    }
  }
  return entries;
}

std::string TranscriptText(const std::vector<Entry>& entries) {
  std::string text;
  for (const Entry& entry : entries) {
    absl::StrAppend(&text, entry.comments, entry.kind, entry.command.empty() ? "" : " ",
                    entry.command, "\n");
    for (const std::string& line : entry.answer) absl::StrAppend(&text, "  ", line, "\n");
  }
  return text;
}

std::vector<std::string> AnswerOf(const std::string& kind, const std::string& output,
                                  const std::string& format) {
  if (kind == "words") return NonEmpty(output, '\n');
  if (kind == "columns") return {format + ": " + absl::StrJoin(ColumnsOf(output, format), " ")};
  const std::pair<std::string, std::string> parts = absl::StrSplit(kind, ':');
  return parts.first == "values" ? ValuesOf(output, parts.second) : Strings();
}

std::vector<std::string> Losses(const Entry& released, const std::vector<std::string>& today) {
  if (released.kind.starts_with("values")) {
    const auto rows = [](const Strings& lines) {
      return Value::parse("[" + absl::StrJoin(lines, ",") + "]");
    };
    const std::optional<std::string> loss = FirstLoss(rows(released.answer), rows(today), "rows");
    return loss ? Strings{*loss} : Strings();
  }
  Strings losses;
  for (const std::string& line : released.answer) {
    if (const Strings lost = LostWords(line, today); !lost.empty())
      losses.push_back(absl::StrCat("lost ", absl::StrJoin(lost, " "), " of: ", line));
  }
  return losses;
}

}  // namespace perflab::test
