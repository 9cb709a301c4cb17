// A row for each sample, as people write it and as `perflab export` does.
#include <algorithm>
#include <array>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "common/text/escape.h"
#include "formats/core/platform_names.h"
#include "formats/core/value_columns.h"
#include "formats/readers/plain_csv_warnings.h"
#include "formats/readers/reader.h"
#include "formats/syntax/csv_table.h"

namespace perflab::formats {
namespace plain_csv {
namespace {

constexpr auto kKinds = std::to_array<absl::string_view>({"sample", "summary"});

std::optional<CsvHeader> FindHeader(absl::string_view text) {
  return FindCsvHeader(text, {"benchmark", "value"});
}

class RowReader {
 public:
  RowReader(Source& source, CsvHeader header, Collector& out)
      : source_(source), table_(source, header), rows_(source, table_), out_(out) {}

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
    for (row_ = 0; row_ < table_.row_count() && source_.ok(); ++row_) ReadRow();
    rows_.Finish();
  }

 private:
  using Column = CsvTable::Column;

  Location location() const { return table_.LocationOf(row_); }
  absl::string_view Text(Column column) const { return rows_.Text(row_, column); }
  absl::string_view Word(Column column) const { return rows_.Word(row_, column); }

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
      source_.Fail(location(), "the column ", name, " holds both ", text::Quoted(first), " and ",
                   text::Quoted(Word(column)), ", whose values must not be pooled; keep one ", name,
                   " in a file, or read a history with `perflab detect` or `import --history`");
    }
  }

  void ReadRow() {
    const Outcome outcome = rows_.OutcomeOf(row_);
    const bool ok = outcome == Outcome::kOk;
    if (ok && Word(value_).empty()) {
      source_.Fail(location(), text::Quoted(Text(benchmark_)),
                   " has no value; fill it in or remove the row");
    }
    auto [metric, unit, value] = rows_.Read(row_, ok);
    const size_t benchmark = out_.FindOrAddBenchmark(location(), Text(benchmark_));
    if (metric.empty()) {
      // Without a metric's name, a second kind of unit is more likely a slip than a second metric.
      metric = unnamed_metrics_.try_emplace(benchmark, MetricForUnit(unit)).first->second;
    }
    const Collector::Slot slot = out_.Measure(location(), benchmark, metric, unit);
    const bool is_summary = rows_.Choice(row_, kind_, kKinds) == 1U;
    if (!ok) {
      out_.SetOutcome(slot, outcome, Text(message_));
    } else if (is_summary) {
      if (!summarised_.insert(slot.index).second) {
        source_.Warn(location(), text::Quoted(Text(benchmark_)),
                     " has a summary above, which this one replaces");
      }
      out_.SetSummary(location(), slot, Summary{value});
    } else {
      const size_t launch = launches_.try_emplace(Word(launch_), launches_.size()).first->second;
      out_.AddSample(location(), slot, value, launch);
      warnings_.ObserveSample(row_, slot.index, value);
    }
  }

  Source& source_;
  CsvTable table_;
  ValueColumns rows_;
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
  Warnings warnings_{source_, table_,
                     std::array{benchmark_, value_, metric_, unit_, launch_, direction_, status_,
                                kind_, message_}};
  size_t row_ = 0;
  absl::flat_hash_map<absl::string_view, size_t> launches_;
  absl::flat_hash_map<size_t, absl::string_view> unnamed_metrics_;
  absl::flat_hash_set<size_t> summarised_;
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

Reader PlainCsvReader() {
  return {.format = "csv", .recognises = plain_csv::Recognises, .read = plain_csv::Read};
}

}  // namespace perflab::formats
