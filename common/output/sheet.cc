#include "common/output/sheet.h"

#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "common/text/escape.h"

namespace perflab::output {
namespace {

using Json = nlohmann::ordered_json;

// Empty text is a missing value, as it must be in CSV.
Json JsonOf(const Value& value) {
  if (const auto* string = std::get_if<std::string>(&value))
    return string->empty() ? Json() : Json(*string);
  if (const auto* real = std::get_if<double>(&value))
    return std::isfinite(*real) ? Json(*real) : Json();
  if (const auto* whole = std::get_if<uint64_t>(&value)) return *whole;
  if (const auto* boolean = std::get_if<bool>(&value)) return *boolean;
  return {};
}

// The shortest text that reads back the same. It always has a point or an exponent, so that no
// reader takes its column for integers.
void AppendReal(double real, std::string& text) {
  if (!std::isfinite(real)) return;
  const bool plain = real == 0 || (std::abs(real) >= 1e-4 && std::abs(real) < 1e15);
  std::array<char, 32> digits;
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), real,
                            plain ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr;
  text.append(digits.data(), end);
  if (plain && real == std::trunc(real)) text += ".0";
}

void AppendPlain(const Value& value, std::string& text) {
  if (const auto* string = std::get_if<std::string>(&value)) text += *string;
  if (const auto* real = std::get_if<double>(&value)) AppendReal(*real, text);
  if (const auto* whole = std::get_if<uint64_t>(&value)) absl::StrAppend(&text, *whole);
  if (const auto* boolean = std::get_if<bool>(&value)) text += *boolean ? "true" : "false";
}

std::string CsvLine(const std::vector<Column>& columns, const std::vector<Field>& fields) {
  std::string line;
  line.reserve(16 * columns.size());
  for (size_t at = 0; at < columns.size(); ++at) {
    if (columns[at].key.empty()) continue;
    if (const auto* string = std::get_if<std::string>(&fields[at].value)) {
      text::AppendCsv(*string, line);
    } else {
      AppendPlain(fields[at].value, line);
    }
    line += ',';
  }
  line.pop_back();
  return line;
}

std::string JsonLine(const std::vector<Column>& columns, const std::vector<Field>& fields) {
  Json object = Json::object();
  for (size_t at = 0; at < columns.size(); ++at) {
    if (!columns[at].key.empty()) object[columns[at].key] = JsonOf(fields[at].value);
  }
  return object.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace

Sheet::Sheet(Destination destination, std::vector<Column> columns)
    : destination_(destination), columns_(std::move(columns)) {
  for (const Column& column : columns_) {
    if (!column.title.empty()) table_.columns.push_back({column.title, column.align});
  }
}

// Not in the constructor, so that an error before the first row leaves no output.
void Sheet::Begin() {
  if (destination_.format == Format::kJson) *destination_.out << '[';
  if (destination_.format != Format::kCsv) return;
  std::vector<Field> keys;
  keys.reserve(columns_.size());
  for (const Column& column : columns_) keys.push_back({column.key});
  *destination_.out << CsvLine(columns_, keys) << '\n';
}

void Sheet::Add(const std::vector<Field>& fields) {
  std::ostream& out = *destination_.out;
  if (size_ == 0) Begin();
  ++size_;
  if (destination_.format == Format::kCsv) out << CsvLine(columns_, fields) << '\n';
  if (destination_.format == Format::kJson)
    out << (size_ > 1 ? ",\n" : "\n") << JsonLine(columns_, fields);
  if (destination_.format == Format::kJsonLines) out << JsonLine(columns_, fields) << '\n';
  if (!destination_.for_people()) return;
  std::vector<Text>& row = table_.rows.emplace_back();
  for (size_t at = 0; at < columns_.size(); ++at) {
    if (columns_[at].title.empty()) continue;
    std::string plain;
    AppendPlain(fields[at].value, plain);
    row.push_back({fields[at].shown.value_or(plain)});
  }
}

void Sheet::Finish() {
  if (size_ == 0) Begin();
  if (destination_.format == Format::kJson) *destination_.out << "\n]\n";
  if (destination_.for_people()) destination_.NewPage().Table(table_);
}

}  // namespace perflab::output
