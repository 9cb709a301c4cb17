#include "analyzer/controller_client/history_reader.h"

#include <algorithm>

#include "analyzer/history/series_queries.h"
#include "analyzer/history/trend.h"
#include "analyzer/report/alert_report.h"
#include "common/text/glob.h"

namespace perflab::analyzer {

absl::StatusOr<v1::History> Library::History(const v1::HistoryRequest& request) const {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, lab_.Tracked(request.project()));
  ASSIGN_OR_RETURN(const std::vector<v1::Machine> machines, lab_.Machines());
  return HistoryOf(lab_, tracked.config(), machines, request);
}

absl::StatusOr<v1::Catalog> Library::Catalog(const v1::CatalogRequest& request) const {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, lab_.Tracked(request.project()));
  return CatalogOf(lab_, tracked.config(), request.platforms_only());
}

absl::StatusOr<v1::Trend> Library::Trend(const std::string& project) const {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, lab_.Tracked(project));
  return TrendOf(lab_, tracked.config());
}

absl::StatusOr<v1::AlertReport> Library::Report(const v1::Alert& alert, output::Style style) const {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, lab_.Tracked(alert.project()));
  ASSIGN_OR_RETURN(const v1::SeriesList list, lab_.ListSeries(alert.project()));
  ASSIGN_OR_RETURN(SeriesReader reader,
                   SeriesReader::Open(lab_, list, tracked.config(), alert.branch()));
  ASSIGN_OR_RETURN(const BranchHistory results, SeriesForReport(std::move(reader), alert));
  ASSIGN_OR_RETURN(
      const v1::Commits suspects,
      lab_.Commits(alert.project(), alert.finding().range(), tracked.config().settings()));
  v1::Investigation investigation;
  if (alert.investigation() != 0) {
    ASSIGN_OR_RETURN(investigation, lab_.Investigation(alert.investigation()));
  }
  return ReportOf({alert, tracked, results, suspects, investigation, site_}, style);
}

std::shared_ptr<BranchWindows> Library::NewWindows(const std::string& project,
                                                   const std::string& branch) {
  const std::lock_guard lock(mutex_);
  auto windows = std::make_shared<BranchWindows>();
  windows_[{project, branch}] = windows;
  return windows;
}

absl::StatusOr<std::shared_ptr<const BranchHistory>> Library::Borrow(const v1::ProjectConfig& config,
                                                               const std::string& branch,
                                                               const std::string& ignored) {
  struct Loan {
    std::shared_ptr<BranchWindows> windows;
    std::shared_lock<std::shared_mutex> lock;
  };
  const auto loan = std::make_shared<Loan>();
  {
    const std::lock_guard lock(mutex_);
    const auto found = windows_.find({config.project(), branch});
    if (found != windows_.end()) loan->windows = found->second.lock();
  }
  if (loan->windows == nullptr) return nullptr;
  ASSIGN_OR_RETURN(const v1::Backlog backlog, lab_.Backlog(config.project()));
  loan->lock = std::shared_lock(loan->windows->mutex, std::try_to_lock);
  const bool current = loan->lock.owns_lock() && !loan->windows->mark.empty() &&
                       loan->windows->mark == backlog.progress().mark() &&
                       NameSeriesAlike(config.settings(), loan->windows->results.settings()) &&
                       std::ranges::count(backlog.changes(), ignored, &v1::PointChange::revision) ==
                           backlog.changes_size();
  if (!current) return nullptr;
  return std::shared_ptr<const BranchHistory>(loan, &loan->windows->results);
}

absl::StatusOr<std::shared_ptr<const BranchHistory>> Library::Latest(const v1::ProjectConfig& config,
                                                               const std::string& branch,
                                                               std::span<const std::string> filters,
                                                               const std::string& ignored,
                                                               uint32_t points) {
  ASSIGN_OR_RETURN(std::shared_ptr<const BranchHistory> borrowed, Borrow(config, branch, ignored));
  if (borrowed != nullptr) return borrowed;
  ASSIGN_OR_RETURN(const v1::SeriesList list, lab_.ListSeries(config.project()));
  ASSIGN_OR_RETURN(SeriesReader reader, SeriesReader::Open(lab_, list, config, branch));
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
