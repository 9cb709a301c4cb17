// A row for each sample, as people write it and as `perflab export` does.
#include <algorithm>
#include <array>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "common/formats/platform_names.h"
#include "common/formats/reader.h"
#include "common/formats/readers/plain_csv_doubts.h"
#include "common/formats/syntax/csv_table.h"
#include "common/formats/syntax/numbers.h"
#include "common/text/escape.h"

namespace perflab::formats {
namespace plain_csv {
namespace {

// In the order of their enums.
constexpr auto kDirections = std::to_array<absl::string_view>({"lower", "higher", "unknown"});
constexpr auto kStatuses = std::to_array<absl::string_view>({"ok", "failed", "skipped"});
constexpr auto kKinds = std::to_array<absl::string_view>({"sample", "summary"});

std::optional<CsvHeader> FindHeader(absl::string_view text) {
  return FindCsvHeader(text, {"benchmark", "value"});
}

absl::string_view SharedSpelling(absl::string_view metric) {
  for (const absl::string_view shared :
       {kTime, kCpuTime, kThroughput, kAllocated, kAllocations, kPeakMemory, kGen0, kGen1, kGen2}) {
    if (absl::EqualsIgnoreCase(metric, shared)) return shared;
  }
  return metric;
}

bool IsTimeMetric(absl::string_view metric) { return metric == kTime || metric == kCpuTime; }

class RowReader {
 public:
  RowReader(Source& source, CsvHeader header, Collector& out)
      : source_(source), table_(source, header), numbers_(header.delimiter), out_(out) {}

  void ReadAll() {
    for (const absl::string_view column : {"revision", "machine", "configuration"}) {
      RefuseSeveral(column, /*may_be_empty=*/false);
    }
    // Without a machine's name, only its facts can show that there are two.
    if (FirstText("machine").empty()) {
      for (const absl::string_view column : {"os", "arch", "processor"}) {
        RefuseSeveral(column, /*may_be_empty=*/true);
      }
    }
    Facts& facts = out_.facts();
    facts.os = NormaliseOs(FirstText("os"));
    facts.os_version = FirstText("os_version");
    facts.arch = NormaliseArch(FirstText("arch"));
    facts.processor = FirstText("processor");
    out_.set_revision(FirstText("revision"));
    for (row_ = 0; row_ < table_.row_count(); ++row_) numbers_.Observe(table_.Cell(row_, value_));
    for (row_ = 0; row_ < table_.row_count() && source_.ok(); ++row_) ReadRow();
    if (without_unit_ && saw_scaled_unit_) {
      source_.Fail(*without_unit_, "the value has no unit, while others in the file do; add one");
    }
  }

 private:
  using Column = CsvTable::Column;

  Place place() const { return table_.PlaceOf(row_); }
  absl::string_view Text(Column column) const {
    return text::WithoutFormulaGuard(table_.Cell(row_, column));
  }
  absl::string_view Word(Column column) const { return TrimSpaces(Text(column)); }

  std::string FirstText(absl::string_view name) {
    const Column column = table_.Find(name);
    for (row_ = 0; column && row_ < table_.row_count(); ++row_) {
      if (!Word(column).empty()) return std::string(Word(column));
    }
    return "";
  }

  void RefuseSeveral(absl::string_view name, bool may_be_empty) {
    const std::string first = FirstText(name);
    const Column column = table_.Find(name);
    for (row_ = 0; column && row_ < table_.row_count() && source_.ok(); ++row_) {
      if (Word(column) == first || (may_be_empty && Word(column).empty())) continue;
      source_.Fail(place(), "the column ", name, " holds both ", text::Quoted(first), " and ",
                   text::Quoted(Word(column)), ", whose values must not be pooled; keep one ", name,
                   " in a file, or read a history with `perflab detect` or `import --history`");
    }
  }

  // The position of the cell among `words`, or empty if the cell is.
  std::optional<size_t> Choice(Column column, std::span<const absl::string_view> words) {
    const absl::string_view word = Word(column);
    if (word.empty()) return std::nullopt;
    for (size_t at = 0; at < words.size(); ++at) {
      if (absl::EqualsIgnoreCase(word, words[at])) return at;
    }
    source_.Fail(place(), "the ", text::Printable(table_.column_names()[*column]), " ",
                 text::Quoted(word), " should be one of ", absl::StrJoin(words, ", "));
    return std::nullopt;
  }

  const Unit& Normalised(absl::string_view written) {
    const auto [found, added] = units_.try_emplace(written);
    if (added) found->second = NormaliseUnit(written);
    return found->second;
  }

  Unit UnitOf(absl::string_view metric, absl::string_view after_number, bool has_value) {
    const absl::string_view written = Word(unit_).empty() ? after_number : Word(unit_);
    Unit unit = Normalised(written);
    if (!after_number.empty() && (Normalised(after_number).name != unit.name ||
                                  Normalised(after_number).scale != unit.scale)) {
      source_.Fail(place(), "the value is in ", text::Quoted(after_number),
                   " but the unit column says ", text::Quoted(written), "; keep one");
    }
    saw_scaled_unit_ |= unit.scale != 1;
    if (written.empty()) {
      if (metric.empty() || IsTimeMetric(metric)) unit.name = std::string(kNanoseconds);
      if (metric == kAllocated || metric == kPeakMemory) unit.name = std::string(kBytes);
      if (has_value && !unit.name.empty() && !without_unit_) without_unit_ = place();
    }
    if (IsTimeMetric(metric) && unit.name != kNanoseconds) {
      source_.Fail(place(), text::Quoted(written), " is not a unit of time; use ns, us, ms or s");
    }
    if (metric == kThroughput) unit.direction = Direction::kHigherIsBetter;
    if (const auto stated = Choice(direction_, kDirections)) {
      unit.direction = static_cast<Direction>(*stated);
    }
    return unit;
  }

  void ReadRow() {
    const auto outcome = static_cast<Outcome>(Choice(status_, kStatuses).value_or(0));
    const bool ok = outcome == Outcome::kOk;
    const absl::string_view cell = table_.Cell(row_, value_);
    if (ok && TrimSpaces(cell).empty()) {
      source_.Fail(place(), text::Quoted(Text(benchmark_)),
                   " has no value; fill it in or remove the row");
    }
    const Quantity quantity = ok ? numbers_.Parse(cell, source_, place()) : Quantity{};
    absl::string_view metric = SharedSpelling(Word(metric_));
    const Unit unit = UnitOf(metric, quantity.unit.empty() ? header_unit_ : quantity.unit, ok);
    const size_t benchmark = out_.FindOrAddBenchmark(place(), Text(benchmark_));
    if (metric.empty()) {
      // Without a metric's name, a second kind of unit is more likely a slip than a second metric.
      metric = unnamed_metrics_.try_emplace(benchmark, MetricForUnit(unit)).first->second;
    }
    const Collector::Slot slot = out_.Measure(place(), benchmark, metric, unit);
    const bool is_summary = Choice(kind_, kKinds) == 1U;
    if (!ok) {
      out_.SetOutcome(slot, outcome, Text(message_));
    } else if (is_summary) {
      if (!summarised_.insert(slot.index).second) {
        source_.Warn(place(), text::Quoted(Text(benchmark_)),
                     " has a summary above, which this one replaces");
      }
      out_.SetSummary(place(), slot, Summary{quantity.value});
    } else {
      const size_t launch = launches_.try_emplace(Word(launch_), launches_.size()).first->second;
      out_.AddSample(place(), slot, quantity.value, launch);
      doubts_.SeeSample(row_, slot.index, quantity.value);
    }
  }

  Source& source_;
  CsvTable table_;
  NumberStyle numbers_;
  Collector& out_;
  const Column benchmark_ = table_.Find("benchmark");
  const Column value_ = table_.Find("value");
  const Column metric_ = table_.Find("metric");
  const Column unit_ = table_.Find("unit");
  const Column launch_ = table_.Find("launch");
  const Column direction_ = table_.Find("direction");
  const Column status_ = table_.Find("status");
  const Column kind_ = table_.Find("kind");
  const Column message_ = table_.Find("message");
  const absl::string_view header_unit_ = table_.UnitInHeader(value_);
  Doubts doubts_{source_, table_,
                 std::array{benchmark_, value_, metric_, unit_, launch_, direction_, status_, kind_,
                            message_}};
  size_t row_ = 0;
  absl::flat_hash_map<absl::string_view, Unit> units_;
  absl::flat_hash_map<absl::string_view, size_t> launches_;
  absl::flat_hash_map<size_t, absl::string_view> unnamed_metrics_;
  absl::flat_hash_set<size_t> summarised_;
  std::optional<Place> without_unit_;
  bool saw_scaled_unit_ = false;
};

bool Recognises(const Document& document) {
  return document.json().missing() && FindHeader(document.text());
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  if (const std::optional<CsvHeader> header = FindHeader(document.text())) {
    RowReader(document.source(), *header, out).ReadAll();
  } else {
    document.source().Fail(0, "no header with the columns benchmark and value");
  }
}

}  // namespace
}  // namespace plain_csv

Reader PlainCsvReader() { return {"csv", false, plain_csv::Recognises, plain_csv::Read}; }

}  // namespace perflab::formats
