#include "formats/history/csv_history.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "common/text/escape.h"
#include "formats/core/platform_names.h"
#include "formats/core/read_limits.h"
#include "formats/core/text_limits.h"
#include "formats/core/value_columns.h"
#include "formats/history/revision_order.h"
#include "formats/syntax/dates.h"

namespace perflab::formats {
namespace {

constexpr size_t kMostPlatformsInHistory = 5'000;

// The dates of a column, which together decide whether 3/4 is in March or in April.
class DateColumn {
 public:
  explicit DateColumn(Source& source) : source_(source) {}

  void Observe(absl::string_view cell, Location location) {
    const auto [entry, is_new] = readings_.try_emplace(cell);
    if (!is_new) return;
    entry->second = ParseDate(cell);
    const auto& [month_first, day_first] = entry->second;
    fits_month_first_ &= month_first.has_value();
    fits_day_first_ &= day_first.has_value();
    if (!fits_month_first_ && !fits_day_first_) {
      source_.Fail(location, text::Quoted(cell),
                   month_first || day_first ? " has day and month the other way round from above"
                                            : " is not a date",
                   "; write dates as in 2024-03-31 or 2024-03-31T14:00:00Z");
    }
    if (month_first != day_first && !first_ambiguous_) first_ambiguous_ = Cell{cell, location};
  }

  void FailIfAmbiguous() {
    if (!first_ambiguous_ || !fits_month_first_ || !fits_day_first_) return;
    source_.Fail(first_ambiguous_->location, "the date ", text::Quoted(first_ambiguous_->text),
                 " may have its day or its month first; write dates as in 2024-03-31");
  }

  absl::Time Of(absl::string_view cell) const {
    const DateReadings& readings = readings_.at(cell);
    return *(fits_month_first_ ? readings.month_first : readings.day_first);
  }

 private:
  struct Cell {
    absl::string_view text;
    Location location;
  };

  Source& source_;
  absl::flat_hash_map<absl::string_view, DateReadings> readings_;
  std::optional<Cell> first_ambiguous_;
  bool fits_month_first_ = true;
  bool fits_day_first_ = true;
};

class CsvHistoryReader {
 public:
  CsvHistoryReader(Source& source, CsvHeader header) : source_(source), table_(source, header) {}

  History ReadAll() {
    for (row_ = 0; row_ < table_.row_count() && source_.ok(); ++row_) ReadRow();
    rows_.Finish();
    dates_.FailIfAmbiguous();
    if (source_.ok() && !history_.series.empty()) PutInOrder();
    return std::move(history_);
  }

 private:
  using Column = CsvTable::Column;

  Location location() const { return table_.LocationOf(row_); }
  absl::string_view Word(Column column) const { return rows_.Word(row_, column); }

  void ReadRow() {
    if (rows_.OutcomeOf(row_) != Outcome::kOk) return;
    if (Word(benchmark_).empty() || Word(revision_).empty())
      return source_.Fail(location(), "the row needs both a benchmark and a revision");
    const bool has_value = !Word(value_).empty();
    const auto [named, unit, written] = rows_.Read(row_, has_value);
    const double value = written * unit.scale;
    if (!has_value || !std::isfinite(value))
      return source_.Warn(location(), "the row has no finite value, and is taken for a gap");
    if (value < 0 && (unit.name == kNanoseconds || unit.name == kBytes))
      return source_.Fail(location(), "a time or a size cannot be negative");
    const uint32_t revision = RevisionOfRow();
    const uint32_t platform = PlatformOfRow(revision);
    const absl::string_view metric = named.empty() ? MetricForUnit(unit) : named;
    const absl::string_view benchmark = rows_.Text(row_, benchmark_);
    const auto [entry, is_new] =
        series_.try_emplace(std::tuple(benchmark, metric, platform), history_.series.size());
    if (is_new) {
      CheckNameLength(source_, location(), "benchmark", benchmark);
      CheckNameLength(source_, location(), "metric", metric);
      CheckNameLength(source_, location(), "unit", unit.name);
      history_.series.push_back(
          {std::string(benchmark), std::string(metric), unit.name, unit.direction, platform});
    }
    History::Series& series = history_.series[entry->second];
    const bool converts =
        series.unit != unit.name && CommonUnit(series.unit).name == CommonUnit(unit.name).name;
    if ((series.unit != unit.name && !converts) || series.direction != unit.direction) {
      source_.Fail(location(), text::Quoted(benchmark), " is in ", text::Quoted(unit.name),
                   " here, but has another unit or direction above; name each metric");
    }
    series.values.push_back(
        {revision,
         converts ? value * CommonUnit(unit.name).scale / CommonUnit(series.unit).scale : value});
    if (series_.size() > kMaxMeasurements || revisions_.size() > kMaxRevisionsInHistory ||
        platforms_.size() > kMostPlatformsInHistory) {
      source_.Fail(location(), "a history has at most ", kMaxMeasurements, " series, ",
                   kMaxRevisionsInHistory, " revisions and ", kMostPlatformsInHistory,
                   " platforms");
    }
  }

  uint32_t RevisionOfRow() {
    const auto [entry, is_new] = revisions_.try_emplace(Word(revision_), revisions_.size());
    if (is_new) {
      history_.revisions.push_back({std::string(Word(revision_))});
      first_locations_.push_back(location());
    }
    if (!Word(date_).empty()) {
      dates_.Observe(Word(date_), location());
      dated_.emplace(entry->second, Word(date_));
    }
    return entry->second;
  }

  uint32_t PlatformOfRow(uint32_t revision) {
    const auto [described, is_new] =
        described_.try_emplace(std::array{Word(machine_), Word(configuration_), Word(os_),
                                          Word(os_version_), Word(arch_), Word(processor_)});
    auto& [platform, facts] = described->second;
    if (is_new) {
      facts = {.os = NormaliseOs(Word(os_)),
               .os_version = std::string(Word(os_version_)),
               .arch = NormaliseArch(Word(arch_)),
               .processor = std::string(Word(processor_))};
      if (facts.os_version.empty() && absl::AsciiStrToLower(Word(os_)) != facts.os)
        facts.os_version = std::string(Word(os_));
      // Without a name, only its facts can tell one machine from another.
      std::string machine(Word(machine_));
      if (machine.empty()) {
        machine =
            absl::StrCat(Word(os_), facts.os.empty() || facts.arch.empty() ? "" : "-", facts.arch);
      }
      const std::string configuration(Word(configuration_));
      platform = platforms_.try_emplace({machine, configuration}, platforms_.size()).first->second;
      if (platform == history_.platforms.size())
        history_.platforms.push_back({machine, configuration});
    }
    if (facts != Facts() &&
        history_.facts.try_emplace({platform, revision}, facts).first->second != facts) {
      source_.Fail(location(), "the machine ", text::Quoted(history_.platforms[platform].machine),
                   " has two systems, architectures or processors at revision ",
                   text::Quoted(Word(revision_)), "; give each its own machine or configuration");
    }
    return platform;
  }

  // Empty unless every revision is a whole number.
  std::vector<uint32_t> OrderByNumber() const {
    std::vector<uint64_t> numbers(history_.revisions.size());
    for (size_t at = 0; at < numbers.size(); ++at) {
      if (!absl::SimpleAtoi(history_.revisions[at].name, &numbers[at])) return {};
    }
    std::vector<uint32_t> order(numbers.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t revision) { return numbers[revision]; });
    return order;
  }

  std::vector<uint32_t> OrderByRows() {
    std::vector<std::vector<uint32_t>> lists;
    std::vector<size_t> last_list_of(history_.revisions.size());  // Lists count from 1.
    for (const History::Series& series : history_.series) {
      std::vector<uint32_t>& list = lists.emplace_back();
      for (const History::Value& value : series.values) {
        if (last_list_of[value.revision] != lists.size()) list.push_back(value.revision);
        last_list_of[value.revision] = lists.size();
      }
    }
    AgreedOrder order = OrderAgreeingWith(static_cast<uint32_t>(last_list_of.size()), lists);
    if (dated_.empty() && !order.contradicted) BreakTiesByVersion(std::move(lists), order);
    const auto fault = [&](AgreedOrder::Pair pair, absl::string_view cause) {
      return source_.ErrorAt(
          first_locations_[pair.second],
          absl::StrCat(cause, " revisions ", text::Quoted(history_.revisions[pair.first].name),
                       " and ", text::Quoted(history_.revisions[pair.second].name),
                       "; add a date column"));
    };
    if (order.contradicted && dated_.empty())
      source_.Fail(fault(*order.contradicted, "the series disagree on the order of"));
    if (order.undecided && dated_.empty())
      history_.ambiguity = fault(*order.undecided, "no series shows the order of");
    return std::move(order.items);
  }

  // Version numbers order the revisions that the rows do not.
  void BreakTiesByVersion(std::vector<std::vector<uint32_t>> lists, AgreedOrder& order) {
    std::vector<std::string> names;
    names.reserve(history_.revisions.size());
    for (const History::Revision& revision : history_.revisions) names.push_back(revision.name);
    if (lists.emplace_back(OrderByVersion(names)).empty()) return;
    AgreedOrder with_versions = OrderAgreeingWith(static_cast<uint32_t>(names.size()), lists);
    if (!with_versions.contradicted) {
      order = std::move(with_versions);
      return;
    }
    if (IsSortedByAccident(names, order.items, lists.back())) {
      order = {.items = std::move(lists.back())};
      return;
    }
    std::vector<size_t> ranks(names.size());
    for (size_t at = 0; at < ranks.size(); ++at) ranks[lists.back()[at]] = at;
    const auto later = std::ranges::adjacent_find(
        order.items, std::greater<>(), [&](uint32_t revision) { return ranks[revision]; });
    source_.Warn(
        first_locations_[*later], "the rows put ", text::Quoted(names[*later]), " before ",
        text::Quoted(names[*(later + 1)]),
        ", against the order of their numbers; the rows' order is used, so sort them oldest "
        "first, or add a date column");
  }

  // A rebased commit keeps its date, but an old one may also have been measured late.
  void WarnOfDatesOutOfOrder(const std::vector<uint32_t>& order) {
    std::vector<int64_t> dates;
    dates.reserve(order.size());
    for (const uint32_t revision : order)
      dates.push_back(absl::ToUnixMicros(*history_.revisions[revision].date));
    const std::vector<size_t> rising = PositionsOutOfOrder(dates);
    for (int64_t& date : dates) date = -date;
    const std::vector<size_t> falling = PositionsOutOfOrder(dates);
    const bool by_number = history_.order == History::Order::kNumbers;
    const std::vector<size_t>& out_of_order =
        by_number || rising.size() <= falling.size() ? rising : falling;
    // Rows in no order at all say nothing.
    if (!by_number && 3 * out_of_order.size() > order.size()) return;
    for (const size_t at : out_of_order) {
      source_.Warn(first_locations_[order[at]], "the date of ",
                   text::Quoted(history_.revisions[order[at]].name), " disagrees with the ",
                   by_number ? "revisions' numbers" : "rows' order",
                   ", and the date is used; if the commit was rebased, correct it or remove the "
                   "date column");
    }
  }

  void SortByDate(std::vector<uint32_t>& order) {
    // Where dates are those of the measurements, the earliest is nearest to the revision's own.
    for (const auto& [revision, cell] : dated_) {
      std::optional<absl::Time>& date = history_.revisions[revision].date;
      date = std::min(date.value_or(absl::InfiniteFuture()), dates_.Of(cell));
    }
    const auto date_of = [&](uint32_t revision) { return history_.revisions[revision].date; };
    for (const uint32_t revision : order) {
      if (date_of(revision)) continue;
      return source_.Fail(first_locations_[revision], "the revision has no date, while others do");
    }
    WarnOfDatesOutOfOrder(order);
    // In a file that starts with the newest, so do the revisions of one day.
    if (history_.order == History::Order::kRows && date_of(order.front()) > date_of(order.back()))
      std::ranges::reverse(order);
    std::ranges::stable_sort(order, {}, date_of);
    history_.order = History::Order::kDates;
  }

  void PutInOrder() {
    std::vector<uint32_t> order = OrderByNumber();
    history_.order = order.empty() ? History::Order::kRows : History::Order::kNumbers;
    if (order.empty()) order = OrderByRows();
    if (!dated_.empty()) SortByDate(order);
    std::vector<uint32_t> positions(order.size());
    std::vector<History::Revision> revisions;
    for (const uint32_t revision : order) {
      positions[revision] = static_cast<uint32_t>(revisions.size());
      revisions.push_back(std::move(history_.revisions[revision]));
    }
    history_.revisions = std::move(revisions);
    for (History::Series& series : history_.series) {
      for (History::Value& value : series.values) value.revision = positions[value.revision];
      std::ranges::stable_sort(series.values, {}, &History::Value::revision);
    }
    for (auto& [key, facts] : std::exchange(history_.facts, {})) {
      const auto [platform, revision] = key;
      history_.facts[{platform, positions[revision]}] = std::move(facts);
    }
  }

  Source& source_;
  CsvTable table_;
  ValueColumns rows_{source_, table_};
  DateColumn dates_{source_};
  const Column benchmark_ = table_.Find("benchmark");
  const Column revision_ = table_.Find("revision");
  const Column value_ = table_.Find("value");
  const Column date_ = table_.Find("date");
  const Column machine_ = table_.Find("machine");
  const Column configuration_ = table_.Find("configuration");
  const Column os_ = table_.Find("os");
  const Column os_version_ = table_.Find("os_version");
  const Column arch_ = table_.Find("arch");
  const Column processor_ = table_.Find("processor");
  size_t row_ = 0;
  History history_;
  std::vector<Location> first_locations_;  // By revision.
  absl::flat_hash_map<absl::string_view, uint32_t> revisions_;
  absl::flat_hash_set<std::pair<uint32_t, absl::string_view>> dated_;
  absl::flat_hash_map<std::array<absl::string_view, 6>, std::pair<uint32_t, Facts>> described_;
  std::map<std::pair<std::string, std::string>, uint32_t> platforms_;
  absl::flat_hash_map<std::tuple<absl::string_view, absl::string_view, uint32_t>, size_t> series_;
};

}  // namespace

History ReadCsvHistory(Source& source, CsvHeader header) {
  return CsvHistoryReader(source, header).ReadAll();
}

}  // namespace perflab::formats
