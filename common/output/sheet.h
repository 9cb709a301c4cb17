// Rows of data, in whichever format the user asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include "common/output/page.h"

namespace perflab::output {

enum class Format : uint8_t { kTable, kMarkdown, kCsv, kJson, kJsonLines };

struct Destination {
  bool for_people() const { return format == Format::kTable || format == Format::kMarkdown; }
  Page NewPage() const {
    if (format == Format::kMarkdown) return {*out, Style::kMarkdown};
    return {*out, colour ? Style::kColoured : Style::kPlain};
  }

  std::ostream* out = nullptr;
  Format format = Format::kTable;
  bool colour = false;
};

using Value = std::variant<std::monostate, std::string, double, uint64_t, bool>;

// Missing unless `present`.
template <typename T>
Value ValueIf(bool present, T value) {
  return present ? Value(value) : Value();
}

struct Field {
  Value value;
  std::optional<std::string> shown;  // To people, if not the value itself.
};

struct Column {
  std::string key;    // For CSV and JSON. Empty to leave it out of them.
  std::string title;  // For people. Empty to leave it out of their tables.
  Align align = Align::kLeft;
};

// CSV and JSON are written as rows arrive; a table waits for the last one.
class Sheet {
 public:
  Sheet(Destination destination, std::vector<Column> columns);

  // One for each column.
  void Add(const std::vector<Field>& fields);

  // Must be called last.
  void Finish();

  size_t size() const { return size_; }

 private:
  void Begin();

  Destination destination_;
  std::vector<Column> columns_;
  TextTable table_;
  size_t size_ = 0;
};

}  // namespace perflab::output
