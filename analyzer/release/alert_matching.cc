#include "analyzer/release/alert_matching.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "config/validate.h"

namespace perflab::analyzer::release {
namespace {

// Benchmark, metric, machine, configuration, and whether it got worse.
using MovedSeries =
    std::tuple<absl::string_view, absl::string_view, absl::string_view, absl::string_view, bool>;

absl::string_view ConfigurationOrDefault(const std::string& name) {
  return name.empty() ? absl::string_view(config::kDefaultConfiguration) : name;
}

// A matrix may have renamed a series, or put its suite before it.
MovedSeries SeriesOf(const v1::Matrix& matrix, const v1::Row& row, const PlatformChange& change) {
  const v1::Cell& cell = *change.cell;
  const v1::Subject& subject = cell.has_own_subject() ? cell.own_subject() : row.subject();
  absl::string_view name = subject.benchmark();
  if (row.suites_size() == 1) absl::ConsumePrefix(&name, row.suites(0) + ": ");
  const v1::Platform& platform = matrix.platforms(static_cast<int>(cell.platform()));
  return {name, subject.metric(), platform.machine(),
          ConfigurationOrDefault(platform.configuration()), change.verdict == v1::VERDICT_SLOWER};
}

}  // namespace

bool LiesBetween(const v1::Alert& alert, const RevisionsBetween& revisions) {
  const auto is_between = [&](const std::string& id) { return revisions.ids.contains(id); };
  const v1::Finding& finding = alert.finding();
  if (alert.state() == v1::Alert::STATE_WITHDRAWN ||
      (alert.state() == v1::Alert::STATE_RECOVERED && is_between(finding.fix().last())))
    return false;
  const v1::Range& range = finding.range();
  return is_between(alert.culprit()) ||
         (is_between(range.last()) && (range.base() == revisions.base || is_between(range.base()) ||
                                       is_between(range.first())));
}

void MatchAlerts(const v1::Matrix& matrix, std::span<const LinkedAlert> alerts,
                 std::vector<Entry>& entries) {
  if (alerts.empty()) return;
  absl::flat_hash_map<MovedSeries, std::vector<size_t>> by_series;
  for (size_t at = 0; at < alerts.size(); ++at) {
    const v1::Alert& alert = alerts[at].alert;
    for (const v1::Movement& moved : alert.finding().movements()) {
      by_series[{moved.subject().benchmark(), moved.subject().metric(), moved.machine(),
                 ConfigurationOrDefault(moved.configuration()),
                 alert.kind() == v1::Alert::KIND_REGRESSION}]
          .push_back(at);
    }
  }
  for (Entry& entry : entries) {
    std::map<size_t, int> covered;
    for (const PlatformChange& change : entry.changes) {
      if (change.verdict == v1::VERDICT_SAME) continue;
      const auto found = by_series.find(SeriesOf(matrix, *entry.row, change));
      if (found == by_series.end()) continue;
      for (const size_t alert : found->second) ++covered[alert];
    }
    entry.alerts.reserve(covered.size());
    for (const auto& [alert, platforms] : covered) entry.alerts.push_back(alert);
    std::ranges::stable_sort(entry.alerts, {}, [&](size_t at) {
      const v1::Alert& alert = alerts[at].alert;
      // A loss is told by its regression, even if it was also an improvement elsewhere.
      return std::tuple(alert.kind() != v1::Alert::KIND_REGRESSION, -covered[at],
                        alert.duplicate_of() != 0);
    });
  }
}

std::vector<std::string> CausesOf(std::span<const LinkedAlert> alerts) {
  std::map<uint64_t, const v1::Alert*> by_id;
  for (const LinkedAlert& linked : alerts) by_id[linked.alert.id()] = &linked.alert;
  std::vector<std::string> causes;
  causes.reserve(alerts.size());
  for (const LinkedAlert& linked : alerts) {
    const v1::Alert* alert = &linked.alert;
    // The count ends a circle of duplicates.
    for (size_t step = 0; step < alerts.size() && by_id.contains(alert->duplicate_of()); ++step)
      alert = by_id[alert->duplicate_of()];
    causes.push_back(alert->culprit().empty() ? absl::StrCat("alert ", alert->id())
                                              : alert->culprit());
  }
  return causes;
}

}  // namespace perflab::analyzer::release
