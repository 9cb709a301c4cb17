#include "analyzer/controller_client/history_reader.h"

#include <algorithm>

#include "analyzer/history/series_queries.h"
#include "analyzer/history/trend.h"
#include "analyzer/report/alert_report.h"
#include "common/text/glob.h"

namespace perflab::analyzer {

absl::StatusOr<v1::History> HistoryReader::History(const v1::HistoryRequest& request) const {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, controller_.Tracked(request.project()));
  ASSIGN_OR_RETURN(const std::vector<v1::Machine> machines, controller_.Machines());
  return HistoryOf(controller_, tracked.config(), machines, request);
}

absl::StatusOr<v1::Catalog> HistoryReader::Catalog(const v1::CatalogRequest& request) const {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, controller_.Tracked(request.project()));
  return CatalogOf(controller_, tracked.config(), request.platforms_only());
}

absl::StatusOr<v1::Trend> HistoryReader::Trend(const std::string& project) const {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, controller_.Tracked(project));
  return TrendOf(controller_, tracked.config());
}

absl::StatusOr<v1::AlertReport> HistoryReader::Report(const v1::Alert& alert,
                                                      output::Style style) const {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, controller_.Tracked(alert.project()));
  ASSIGN_OR_RETURN(const v1::SeriesList list, controller_.ListSeries(alert.project()));
  ASSIGN_OR_RETURN(SeriesReader reader,
                   SeriesReader::Open(controller_, list, tracked.config(), alert.branch()));
  ASSIGN_OR_RETURN(const BranchHistory results, SeriesForReport(std::move(reader), alert));
  ASSIGN_OR_RETURN(
      const v1::Commits suspects,
      controller_.Commits(alert.project(), alert.finding().range(), tracked.config().settings()));
  v1::Investigation investigation;
  if (alert.investigation() != 0) {
    ASSIGN_OR_RETURN(investigation, controller_.Investigation(alert.investigation()));
  }
  return ReportOf({alert, tracked, results, suspects, investigation, site_}, style);
}

std::shared_ptr<BranchWindows> HistoryReader::NewWindows(const std::string& project,
                                                         const std::string& branch) {
  const std::lock_guard lock(mutex_);
  auto windows = std::make_shared<BranchWindows>();
  windows_[{project, branch}] = windows;
  return windows;
}

absl::StatusOr<std::shared_ptr<const BranchHistory>> HistoryReader::BorrowWindows(
    const v1::ProjectConfig& config, const std::string& branch, const std::string& ignored) {
  struct LockedWindows {
    std::shared_ptr<BranchWindows> windows;
    std::shared_lock<std::shared_mutex> lock;
  };
  const auto held = std::make_shared<LockedWindows>();
  {
    const std::lock_guard lock(mutex_);
    const auto found = windows_.find({config.project(), branch});
    if (found != windows_.end()) held->windows = found->second.lock();
  }
  if (held->windows == nullptr) return nullptr;
  ASSIGN_OR_RETURN(const v1::Backlog backlog, controller_.Backlog(config.project()));
  held->lock = std::shared_lock(held->windows->mutex, std::try_to_lock);
  if (!held->lock.owns_lock()) return nullptr;
  const BranchWindows& windows = *held->windows;
  const bool follows_log = !windows.mark.empty() && windows.mark == backlog.progress().mark();
  const bool has_same_names = NameSeriesAlike(config.settings(), windows.results.settings());
  const bool lacks_only_ignored =
      std::ranges::count(backlog.changes(), ignored, &v1::PointChange::revision) ==
      backlog.changes_size();
  if (!follows_log || !has_same_names || !lacks_only_ignored) return nullptr;
  return std::shared_ptr<const BranchHistory>(held, &held->windows->results);
}

absl::StatusOr<std::shared_ptr<const BranchHistory>> HistoryReader::LatestPoints(
    const v1::ProjectConfig& config, const std::string& branch,
    std::span<const std::string> filters, const std::string& ignored, uint32_t points) {
  ASSIGN_OR_RETURN(std::shared_ptr<const BranchHistory> borrowed,
                   BorrowWindows(config, branch, ignored));
  if (borrowed != nullptr) return borrowed;
  ASSIGN_OR_RETURN(const v1::SeriesList list, controller_.ListSeries(config.project()));
  ASSIGN_OR_RETURN(SeriesReader reader, SeriesReader::Open(controller_, list, config, branch));
  if (!filters.empty()) {
    // The filters are on the stored names, and the series are under their new ones.
    std::set<std::string> names;
    for (const v1::Subject& subject : list.subjects()) {
      if (text::PassesFilter(filters, subject.benchmark()))
        names.insert(ConfiguredSubject(config.settings(), subject).benchmark());
    }
    reader.Select([&](const v1::Subject& subject) { return names.contains(subject.benchmark()); },
                  [](const v1::PlatformSeries&) { return true; });
  }
  ASSIGN_OR_RETURN(BranchHistory results, reader.ReadLast(points));
  return std::make_shared<const BranchHistory>(std::move(results));
}

}  // namespace perflab::analyzer
