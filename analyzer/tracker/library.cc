#include "analyzer/tracker/library.h"

#include "analyzer/history/query.h"
#include "analyzer/report/alert.h"
#include "common/config/settings.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

// The settings that decide which series a result belongs to.
std::string NamingOf(const v1::Settings& settings) {
  v1::Settings naming;
  *naming.mutable_renames() = settings.renames();
  *naming.mutable_rules() = config::DirectionRules(settings.rules());
  return naming.SerializeAsString();
}

}  // namespace

absl::StatusOr<std::shared_ptr<Library::Shelf>> Library::NoteChanges(const std::string& name) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const v1::Changes changes, lab_.peer().Call(&TrackingStub::GetChanges, cursor_));
  if (changes.cursor().start() != cursor_.start()) shelves_.clear();
  cursor_ = changes.cursor();
  for (const v1::Changes::Project& changed : changes.projects()) {
    if (changed.everything()) shelves_.erase(changed.name());
    if (!shelves_.contains(changed.name())) continue;
    shelves_[changed.name()]->stale.insert(changed.revisions().begin(), changed.revisions().end());
  }
  std::shared_ptr<Shelf>& shelf = shelves_[name];
  if (!shelf) shelf = std::make_shared<Shelf>();
  return shelf;
}

absl::Status Library::Refresh(const v1::ProjectConfig& config, Shelf& shelf) {
  const std::lock_guard one_at_a_time(shelf.refreshing);
  std::unique_lock lock(mutex_);
  const bool all = std::exchange(shelf.all_stale, false) ||
                   NamingOf(config.settings()) != NamingOf(shelf.results.settings());
  const std::set<std::string> stale = std::exchange(shelf.stale, {});
  lock.unlock();
  if (!all && stale.empty()) return absl::OkStatus();

  v1::ReadLaunchesRequest request;
  request.set_project(config.project());
  request.set_history_only(true);
  if (!all) request.mutable_revisions()->Assign(stale.begin(), stale.end());
  const std::unique_lock alone(shelf.reading);
  if (all) shelf.results = Results(config.settings());
  const std::unique_ptr<grpc::ClientContext> context = lab_.peer().NewContext(absl::Hours(24));
  const std::stop_callback cancel(stop_, [&] { context->TryCancel(); });
  absl::Status read = lab_.peer().Read(&ControllerStub::ReadLaunches, request, *context,
                                       [&](v1::ReadLaunchesResponse& response) {
                                         shelf.results.Read(std::move(response));
                                         return absl::OkStatus();
                                       });
  shelf.results.EndReading();
  lock.lock();
  shelf.all_stale = !read.ok();
  return read;
}

absl::StatusOr<Library::Project> Library::Open(const std::string& name) {
  Project project;
  ASSIGN_OR_RETURN(project.tracked_, lab_.Tracked(name));
  ASSIGN_OR_RETURN(project.shelf_, NoteChanges(name));
  RETURN_IF_ERROR(Refresh(project.tracked_.config(), *project.shelf_));
  project.lock_ = std::shared_lock(project.shelf_->reading);
  return project;
}

absl::StatusOr<Line> Library::LineOf(const Project& project, const std::string& branch) const {
  ASSIGN_OR_RETURN(const std::vector<v1::Revision> revisions,
                   lab_.Revisions(project.tracked().config().project(), branch));
  return project.results().LineOf(revisions);
}

absl::StatusOr<v1::History> Library::History(const v1::HistoryRequest& request) {
  ASSIGN_OR_RETURN(const Project project, Open(request.project()));
  ASSIGN_OR_RETURN(Line line, LineOf(project, request.branch()));
  // Results that were all imported with one --branch need none here.
  if (const auto& named = project.results().branches();
      line.revisions.empty() && request.branch().empty() && named.size() == 1) {
    ASSIGN_OR_RETURN(line, LineOf(project, *named.begin()));
  }
  if (line.revisions.empty()) {
    return NotFound(text::Quoted(request.project()), " has no history",
                    request.branch().empty() ? "" : " on " + text::Quoted(request.branch()),
                    "; start one with `perflab watch` or `perflab import --history`. An imported ",
                    "revision that the lab's mirror lacks needs --date to have a place in it");
  }
  ASSIGN_OR_RETURN(const std::vector<v1::Machine> machines, lab_.Machines());
  return HistoryOf(project.results(), line, project.tracked().config().settings(), machines,
                   request);
}

absl::StatusOr<v1::AlertReport> Library::Report(const v1::Alert& alert, output::Style style) {
  ASSIGN_OR_RETURN(const Project project, Open(alert.project()));
  ASSIGN_OR_RETURN(const Line line, LineOf(project, alert.branch()));
  ASSIGN_OR_RETURN(const v1::Commits suspects,
                   lab_.Commits(alert.project(), alert.finding().range(),
                                project.tracked().config().settings()));
  v1::Investigation investigation;
  if (alert.investigation() != 0) {
    ASSIGN_OR_RETURN(investigation, lab_.Investigation(alert.investigation()));
  }
  return ReportOf(
      {alert, project.tracked(), project.results(), line, suspects, investigation, site_}, style);
}

}  // namespace perflab::analyzer
