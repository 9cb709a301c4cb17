#include "analyzer/tracker/investigator.h"

#include <algorithm>
#include "analyzer/alerts/change_scan.h"
#include "analyzer/investigate/investigate.h"
#include "analyzer/investigate/alert_updates.h"
#include "formats/core/result.h"
#include "model/alert_queries.h"
#include "common/protocol/backoff.h"
#include "model/fetch_error.h"
#include "common/system/log.h"
#include "google/protobuf/util/message_differencer.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kUsualInvestigationBudget = absl::Hours(4);
// They add up to half a minute for somebody who waits, and otherwise to most of an hour.
constexpr uint32_t kFetchTriesForPerson = 6;
constexpr uint32_t kFetchTriesForLab = 14;
constexpr absl::Duration kLongestFetchPause = absl::Minutes(10);

template <typename Named>
void AddNew(const google::protobuf::RepeatedPtrField<Named>& more,
            google::protobuf::RepeatedPtrField<Named>& all) {
  for (const Named& one : more) {
    if (std::ranges::count(all, one.name(), &Named::name) == 0) *all.Add() = one;
  }
}

// An exact metric, such as allocation, shows in its series long before a noisy time does, and the
// same launches measure both.
void AlsoJudgeTime(const v1::Settings& settings, v1::Criteria& criteria) {
  if (TracksMetric(settings, formats::kTime) &&
      std::ranges::count(criteria.metrics(), formats::kTime) == 0)
    criteria.add_metrics(std::string(formats::kTime));
}

// Confirmations hold up issues, so they go first; then regressions.
auto UrgencyOf(const v1::Investigation& one) {
  return std::pair(one.conclusion().confirmation() != v1::CONFIRMATION_UNSPECIFIED,
                   one.kind() == v1::Alert::KIND_IMPROVEMENT);
}

}  // namespace

absl::StatusOr<absl::Time> Investigator::Run() {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, lab_.Tracked(project_));
  config_ = tracked.config();
  ASSIGN_OR_RETURN(const std::vector<v1::Alert> alerts, lab_.Alerts(project_, /*whole=*/false));
  RETURN_IF_ERROR(StartForAlerts(alerts));
  ASSIGN_OR_RETURN(std::vector<v1::Investigation> running, lab_.RunningInvestigations(project_));
  std::ranges::stable_sort(running, {}, UrgencyOf);
  const auto has_ended = [&](const auto& entry) {
    return std::ranges::count(running, entry.first, &v1::Investigation::id) == 0;
  };
  std::erase_if(notebooks_, has_ended);
  std::erase_if(retries_, has_ended);

  // A machine has one of the lab's own experiments at a time, so routine work runs between them.
  std::set<std::string> taken;
  for (const v1::Investigation& one : running) {
    if (!one.automatic() || one.experiments().empty()) continue;
    const v1::Experiment& last = *one.experiments().rbegin();
    if (!last.outcome().empty()) continue;
    ASSIGN_OR_RETURN(const v1::Run run, lab_.Run(last.run_id()));
    for (const v1::Job& job : run.jobs()) {
      if (!results::HasEnded(job.state())) taken.insert(job.machine());
    }
  }
  absl::Status advanced;
  for (const v1::Investigation& one : running) {
    const auto alert = std::ranges::find(alerts, one.alert_id(), &v1::Alert::id);
    const bool unwanted = one.automatic() && alert != alerts.end() && alert->change() == 0 &&
                          alert->confirmation() != v1::CONFIRMATION_REFUTED &&
                          (!results::IsOpen(*alert) || config_.settings().skip_investigations());
    // As when its alert was closed and opened again.
    const bool superseded =
        one.automatic() && alert != alerts.end() && alert->investigation() > one.id();
    std::set<std::string> none;
    advanced.Update(unwanted || superseded ? lab_.CancelInvestigation(one.id())
                                           : Advance(one, one.automatic() ? taken : none));
  }
  RETURN_IF_ERROR(advanced);
  absl::Time due = absl::InfiniteFuture();
  for (const auto& [id, retry] : retries_) due = std::min(due, retry.due);
  return due;
}

bool Investigator::PostponeFetch(const v1::Investigation& investigation) {
  FetchRetry& retry = retries_[investigation.id()];
  retry.due =
      absl::Now() + results::Backoff(++retry.failures, absl::Seconds(1), kLongestFetchPause);
  if (retry.failures < (investigation.automatic() ? kFetchTriesForLab : kFetchTriesForPerson))
    return true;
  retries_.erase(investigation.id());
  return false;
}

absl::Status Investigator::StartForAlerts(const std::vector<v1::Alert>& alerts) {
  for (const v1::Alert& alert : alerts) {
    if (alert.confirmation() != v1::CONFIRMATION_PENDING || !results::IsOpen(alert)) continue;
    if (alert.investigation() == 0) {
      v1::Investigation asked;
      asked.set_alert_id(alert.id());
      asked.set_automatic(true);
      RETURN_IF_ERROR(lab_.peer().Call(&TrackingStub::StartInvestigation, asked).status());
      continue;
    }
    ASSIGN_OR_RETURN(const v1::Investigation own, lab_.Investigation(alert.investigation()));
    if (own.state() != v1::STATE_RUNNING ||
        own.conclusion().confirmation() != v1::CONFIRMATION_UNSPECIFIED)
      RETURN_IF_ERROR(ChangeAlerts(own));
  }
  return absl::OkStatus();
}

// That of the runs which saw the change. Each may have only some suites and configurations.
absl::StatusOr<v1::ProjectConfig> Investigator::ConfigAt(const v1::Finding& finding) const {
  std::vector<v1::ProjectConfig> configs;
  for (const std::string& revision : {finding.range().last(), finding.widest().last()}) {
    v1::ListRunsRequest request;
    request.set_project(project_);
    request.set_revision(revision);
    RETURN_IF_ERROR(lab_.peer().ForEachPage(&ControllerStub::ListRuns, request, [&](const auto& page) {
      for (const v1::Run& run : page.runs()) {
        if (run.purpose() == v1::PURPOSE_ROUTINE) configs.push_back(run.request().config());
      }
      return true;
    }));
  }
  configs.push_back(config_);
  v1::ProjectConfig merged = configs.front();
  merged.clear_settings();
  for (const v1::ProjectConfig& config : configs) {
    AddNew(config.suites(), *merged.mutable_suites());
    AddNew(config.configurations(), *merged.mutable_configurations());
  }
  return merged;
}

absl::Status Investigator::Prepare(v1::Investigation& investigation) const {
  const v1::Settings& settings = config_.settings();
  const absl::Duration usual = results::DurationOr(settings.budget(), kUsualInvestigationBudget);
  *investigation.mutable_budget() =
      results::ToProto(results::DurationOr(investigation.budget(), usual));
  if (investigation.has_request()) return absl::OkStatus();

  ASSIGN_OR_RETURN(const v1::Alert alert, lab_.Alert(investigation.alert_id()));
  investigation.set_kind(alert.kind());
  v1::Finding& finding = *investigation.mutable_finding() = alert.finding();
  std::vector<v1::Movement> series(finding.movements().begin(), finding.movements().end());
  series.resize(CountFitting(series));
  finding.mutable_movements()->Assign(series.begin(), series.end());

  v1::RunRequest& request = *investigation.mutable_request();
  ASSIGN_OR_RETURN(*request.mutable_config(), ConfigAt(finding));
  *request.mutable_criteria()->mutable_rules() = settings.rules();
  request.set_layouts(true);
  NarrowTo(series, request);
  AlsoJudgeTime(settings, *request.mutable_criteria());
  for (const std::string& end : {finding.widest().base(), finding.widest().last()}) {
    v1::ResolveRevisionRequest asked;
    asked.set_project(project_);
    asked.set_name(end);
    ASSIGN_OR_RETURN(*request.add_arms()->mutable_revision(),
                     lab_.peer().Call(&ControllerStub::ResolveRevision, asked));
  }
  return absl::OkStatus();
}

absl::Status Investigator::ChangeAlerts(const v1::Investigation& investigation) const {
  ASSIGN_OR_RETURN(const std::vector<v1::Alert> alerts, lab_.Alerts(project_, /*whole=*/true));
  for (const v1::Alert& alert :
       AlertsAfter(investigation, alerts, config_.settings(), absl::Now())) {
    ASSIGN_OR_RETURN(const v1::Alert saved, lab_.Save(alert));
    system::LogEvent(
        absl::StrCat("alert ", saved.id(), " of ", project_, ": ", saved.events().rbegin()->text()),
        {{"action", "alert.investigate"}, {"alert", absl::StrCat(saved.id())}});
  }
  return absl::OkStatus();
}

absl::Status Investigator::Advance(const v1::Investigation& stored, std::set<std::string>& taken) {
  using google::protobuf::util::MessageDifferencer;
  if (retries_.contains(stored.id()) && retries_[stored.id()].due > absl::Now())
    return absl::OkStatus();
  v1::Investigation now = stored;
  RETURN_IF_ERROR(Prepare(now));
  Experiments experiments(lab_, now, notebooks_[now.id()], taken);
  v1::Conclusion conclusion;
  absl::Status went = Investigate(now, experiments, conclusion);
  const bool cannot_fetch = results::IsFetchError(went);
  if (!went.ok() && !Experiments::IsWaiting(went) && !cannot_fetch) return went;
  if (!cannot_fetch) retries_.erase(now.id());
  now.set_problem(cannot_fetch ? std::string(went.message()) : "");
  *now.mutable_conclusion() = conclusion;
  const bool ended = went.ok() || (cannot_fetch && !PostponeFetch(now));
  if (ended) {
    const bool failed = cannot_fetch || conclusion.confirmation() == v1::CONFIRMATION_IMPOSSIBLE;
    now.set_state(failed ? v1::STATE_FAILED : v1::STATE_SUCCEEDED);
  }
  if (MessageDifferencer::Equals(now, stored)) return absl::OkStatus();
  const bool has_news = ended || conclusion.confirmation() != stored.conclusion().confirmation();

  // A report reads the changes from the investigation, so they are stored before an alert names
  // one. It ends only afterwards, so that a crash in between is made up for.
  const v1::State state = now.state();
  now.set_state(v1::STATE_RUNNING);
  const absl::StatusOr<v1::Investigation> saved = lab_.Save(now);
  if (absl::IsAborted(saved.status()) && now.experiments_size() > stored.experiments_size()) {
    ASSIGN_OR_RETURN(const v1::Investigation latest, lab_.Investigation(now.id()));
    const uint64_t run = now.experiments().rbegin()->run_id();
    if (latest.state() == v1::STATE_CANCELLED && run != 0) return lab_.Cancel(run);
  }
  ASSIGN_OR_RETURN(now, saved);
  now.set_state(state);
  if (now.alert_id() != 0 && has_news) RETURN_IF_ERROR(ChangeAlerts(now));
  return ended ? lab_.Save(now).status() : absl::OkStatus();
}

}  // namespace perflab::analyzer
