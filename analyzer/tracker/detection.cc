#include "analyzer/tracker/detection.h"

#include "absl/time/clock.h"
#include "analyzer/alerts/reconcile.h"
#include "common/results/alerts.h"
#include "common/system/log.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kLongestBetweenSurveys = absl::Minutes(30);

// The main line first, under its empty name.
std::set<std::string> BranchesOf(const Library::Project& project) {
  std::set<std::string> names = project.results().branches();
  for (const v1::Branch& branch : project.tracked().branches()) {
    names.insert(branch.name());
    if (branch.main()) names.erase(branch.name());
  }
  names.insert("");
  return names;
}

}  // namespace

absl::StatusOr<Silences> Detection::Run() {
  ASSIGN_OR_RETURN(const Library::Project project, library_.Open(project_));
  const v1::Tracked& tracked = project.tracked();
  ASSIGN_OR_RETURN(const auto alerts, library_.lab().Alerts(project_, /*whole=*/true));
  ASSIGN_OR_RETURN(const Line main, library_.LineOf(project, ""));
  Silences silences = SilentWatches(tracked, absl::Now());
  for (const std::string& branch : BranchesOf(project)) {
    ASSIGN_OR_RETURN(const Line line, branch.empty() ? main : library_.LineOf(project, branch));
    RETURN_IF_ERROR(RunOn(project, branch, line, branch.empty() ? nullptr : &main, alerts));
    std::ranges::move(SilentSeries(project.results(), line, branch, tracked, absl::Now()),
                      std::back_inserter(silences));
  }
  next_due_ = absl::Now() + std::min(kLongestBetweenSurveys, PatienceOf(tracked));
  for (const v1::Mute& mute : tracked.mutes()) {
    if (mute.has_until()) next_due_ = std::min(next_due_, results::FromProto(mute.until()));
  }
  return silences;
}

absl::Status Detection::RunOn(const Library::Project& project, const std::string& branch,
                              const Line& line, const Line* main, std::vector<v1::Alert> alerts) {
  std::erase_if(alerts, [&](const v1::Alert& alert) { return alert.branch() != branch; });
  const Survey survey(project.results(), line, project.tracked(), alerts, shifts_[branch]);
  absl::Status listed;
  const auto first_suspect = [&](const v1::Range& range) {
    const absl::StatusOr<v1::Commits> suspects = library_.lab().Commits(project_, range);
    listed.Update(suspects.status());
    return suspects.ok() && !suspects->commits().empty() ? suspects->commits(0).id()
                                                         : range.first();
  };
  const std::vector<v1::Alert> changed =
      Reconcile(survey, alerts,
                {branch, main, first_suspect, absl::Now(),
                 !project.tracked().config().settings().skip_investigations()});
  RETURN_IF_ERROR(listed);
  for (const v1::Alert& alert : changed) {
    ASSIGN_OR_RETURN(const v1::Alert saved, library_.lab().Save(alert));
    if (alert.id() != 0) continue;
    system::LogEvent(
        absl::StrCat("alert ", saved.id(), " of ", project_, ": ", saved.events(0).text()),
        {{"action", "alert.raise"}, {"alert", absl::StrCat(saved.id())}});
  }
  return absl::OkStatus();
}

}  // namespace perflab::analyzer
