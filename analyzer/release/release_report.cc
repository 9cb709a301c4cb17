#include "analyzer/release/release_report.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "analyzer/matrix/verdict.h"
#include "analyzer/release/alert_matching.h"
#include "analyzer/release/grouping.h"
#include "analyzer/release/side_labels.h"
#include "analyzer/report/matrix_tables.h"

namespace perflab::analyzer::release {
namespace {

bool IsChange(const v1::Cell& cell) {
  return cell.verdict() == v1::VERDICT_SLOWER || cell.verdict() == v1::VERDICT_FASTER;
}

PlatformChange PlatformChangeOf(const v1::Subject& subject, const v1::Cell& cell, bool changed) {
  const bool worse = IsChange(cell) ? cell.verdict() == v1::VERDICT_SLOWER
                                    : IsWorse(subject, cell.base(), cell.diff());
  PlatformChange change{.cell = &cell, .log_ratio = cell.has_ratio() ? std::log(cell.ratio()) : 0};
  if (!changed) return change;
  change.verdict = worse ? v1::VERDICT_SLOWER : v1::VERDICT_FASTER;
  // A change from or to zero has no ratio, and ranks as a doubling.
  if (!cell.has_ratio()) change.log_ratio = std::log(worse ? 0.5 : 2);
  return change;
}

Section SectionOfChange(const Entry& entry, bool one_platform) {
  if (entry.worse + entry.better == 1 && !one_platform) return Section::kOnePlatform;
  if (entry.worse == 0) return Section::kImprovements;
  return entry.worse > entry.better ? Section::kLosses : Section::kMixed;
}

std::optional<Entry> EntryOf(const v1::Row& row, const Report& report) {
  const bool has_verdict = std::ranges::any_of(row.cells(), IsChange);
  Entry entry{.row = &row};
  bool noisy = false;
  for (const v1::Cell& cell : row.cells()) {
    if (cell.status() != v1::STATUS_OK) continue;
    const bool seems_changed = !has_verdict && cell.inconclusive() &&
                               MediansDiffer(row.subject(), cell, report.matrix->options());
    const PlatformChange change =
        PlatformChangeOf(row.subject(), cell, IsChange(cell) || seems_changed);
    entry.changes.push_back(change);
    entry.worse += change.verdict == v1::VERDICT_SLOWER ? 1 : 0;
    entry.better += change.verdict == v1::VERDICT_FASTER ? 1 : 0;
    noisy = noisy || seems_changed || (row.main() && IsUnsure(cell));
  }
  if (!has_verdict && !noisy) return std::nullopt;
  if (has_verdict) entry.section = SectionOfChange(entry, report.has_one_platform());
  return entry;
}

std::vector<MissingPlatform> MissingPlatformsOf(const v1::Matrix& matrix) {
  std::map<uint32_t, std::string> reasons;
  for (int at = 0; at < matrix.platforms_size(); ++at) reasons[at];
  for (const v1::Row& row : matrix.rows()) {
    for (const v1::Cell& cell : row.cells()) {
      const auto reason = reasons.find(cell.platform());
      if (reason == reasons.end()) continue;
      if (cell.status() == v1::STATUS_OK) {
        reasons.erase(reason);
      } else if (reason->second.empty()) {
        reason->second = cell.message();
      }
    }
  }
  std::vector<MissingPlatform> missing;
  missing.reserve(reasons.size());
  for (const auto& [platform, reason] : reasons)
    missing.push_back({platform, reason.empty() ? "no benchmark is on both sides" : reason});
  return missing;
}

std::vector<UncomparedCells> UncomparedCellsOf(const v1::Matrix& matrix,
                                               const std::vector<MissingPlatform>& missing) {
  std::vector<bool> is_missing(matrix.platforms_size());
  for (const MissingPlatform& one : missing) is_missing[one.platform] = true;
  std::vector<UncomparedCells> uncompared;
  std::vector<v1::Status> main_statuses;
  for (const v1::Row& row : matrix.rows()) {
    if (row.main()) main_statuses.assign(matrix.platforms_size(), v1::STATUS_OK);
    std::map<v1::Status, std::vector<const v1::Cell*>> cells;
    for (const v1::Cell& cell : row.cells()) {
      // Among files, a launch that worked does not undo one that failed.
      const v1::Status status =
          cell.diff_failed() && matrix.project().empty() ? v1::STATUS_FAILED : cell.status();
      // A missing platform is reported once, and so is what a benchmark's metrics share.
      const bool already_reported = (status == v1::STATUS_SKIPPED && is_missing[cell.platform()]) ||
                                    status == main_statuses[cell.platform()];
      if (row.main()) main_statuses[cell.platform()] = status;
      if (status != v1::STATUS_OK && !already_reported) cells[status].push_back(&cell);
    }
    for (auto& [status, own] : cells) uncompared.push_back({&row, status, std::move(own)});
  }
  constexpr std::array kOrder = {v1::STATUS_FAILED, v1::STATUS_SKIPPED, v1::STATUS_REMOVED};
  std::ranges::stable_sort(uncompared, {}, [&](const UncomparedCells& uncompared_cells) {
    return std::pair(std::ranges::find(kOrder, uncompared_cells.status),
                     -std::ssize(uncompared_cells.cells));
  });
  return uncompared;
}

Totals OverallTotals(const v1::Matrix& matrix) {
  Totals totals(matrix);
  for (const v1::Row& row : matrix.rows()) {
    if (!row.main()) continue;
    for (const v1::Cell& cell : row.cells()) totals.Add(row, cell);
  }
  return totals;
}

Counts CountsOf(const v1::Matrix& matrix, const std::vector<Entry>& entries) {
  absl::flat_hash_map<absl::string_view, Section> most_serious;
  for (const Entry& entry : entries) {
    Section& section =
        most_serious.emplace(entry.row->subject().benchmark(), entry.section).first->second;
    section = std::min(section, entry.section);
  }
  absl::flat_hash_map<absl::string_view, bool> compared;
  for (const v1::Row& row : matrix.rows())
    compared[row.subject().benchmark()] |=
        std::ranges::count(row.cells(), v1::STATUS_OK, &v1::Cell::status) > 0;
  Counts counts{.benchmarks = static_cast<int>(compared.size())};
  for (const auto& [benchmark, was_compared] : compared) {
    if (const auto found = most_serious.find(benchmark); found != most_serious.end()) {
      ++counts.by_section.at(static_cast<size_t>(found->second));
    } else {
      ++(was_compared ? counts.same : counts.not_compared);
    }
  }
  return counts;
}

}  // namespace

Report BuildReport(const v1::Matrix& matrix, AlertsAndNotes from_lab) {
  Report report{.matrix = &matrix,
                .sides = SideLabelsOf(matrix),
                .totals = TotalsByPlatform(matrix),
                .overall = OverallTotals(matrix),
                .missing = MissingPlatformsOf(matrix),
                .alerts = std::move(from_lab.alerts),
                .notes = std::move(from_lab.notes)};
  report.notes.insert(report.notes.end(), matrix.notes().begin(), matrix.notes().end());
  report.uncompared = UncomparedCellsOf(matrix, report.missing);
  std::vector<Entry> entries;
  for (const v1::Row* row : RowsWorthShowing(matrix)) {
    if (std::optional<Entry> entry = EntryOf(*row, report)) entries.push_back(*std::move(entry));
  }
  report.counts = CountsOf(matrix, entries);
  MatchAlerts(matrix, report.alerts, entries);
  int number = 0;
  for (const Section section : kSections) {
    std::vector<Entry> own;
    for (Entry& entry : entries) {
      if (entry.section == section) own.push_back(std::move(entry));
    }
    std::vector<Group>& groups = report.groups.at(static_cast<size_t>(section));
    groups = GroupEntries(std::move(own), report.alerts);
    for (Group& group : groups) group.number = ++number;
  }
  return report;
}

}  // namespace perflab::analyzer::release
