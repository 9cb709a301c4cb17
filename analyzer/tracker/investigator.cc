#include "analyzer/tracker/investigator.h"

#include <algorithm>
#include "analyzer/alerts/change_scan.h"
#include "analyzer/controller_client/errors.h"
#include "analyzer/experiment/experiment_request.h"
#include "analyzer/investigate/alert_updates.h"
#include "common/protocol/backoff.h"
#include "common/protocol/time.h"
#include "common/system/log.h"
#include "formats/core/result.h"
#include "google/protobuf/util/message_differencer.h"
#include "model/alert_queries.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kDefaultInvestigationBudget = absl::Hours(4);
// They add up to half a minute for somebody who waits, and otherwise to most of an hour.
constexpr uint32_t kFetchTriesForPerson = 6;
constexpr uint32_t kFetchTriesForLab = 14;
constexpr absl::Duration kLongestFetchPause = absl::Minutes(10);

template <typename Named>
void AddMissingByName(const google::protobuf::RepeatedPtrField<Named>& more,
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
  ASSIGN_OR_RETURN(const v1::Tracked tracked, controller_.Tracked(project_));
  config_ = tracked.config();
  ASSIGN_OR_RETURN(const std::vector<v1::Alert> alerts,
                   controller_.Alerts(project_, /*whole=*/false));
  RETURN_IF_ERROR(StartForAlerts(alerts));
  ASSIGN_OR_RETURN(std::vector<v1::Investigation> running,
                   controller_.RunningInvestigations(project_));
  std::ranges::stable_sort(running, {}, UrgencyOf);
  const auto has_ended = [&](const auto& entry) {
    return std::ranges::count(running, entry.first, &v1::Investigation::id) == 0;
  };
  std::erase_if(caches_, has_ended);
  std::erase_if(retries_, has_ended);

  // A machine has one of the lab's own experiments at a time, so routine work runs between them.
  ASSIGN_OR_RETURN(std::set<std::string> busy_machines, BusyMachines(running));
  absl::Status advanced;
  for (const v1::Investigation& one : running) {
    if (IsObsolete(one, alerts)) {
      advanced.Update(controller_.CancelInvestigation(one.id()));
      continue;
    }
    // What a person has asked for does not wait its turn.
    std::set<std::string> none;
    advanced.Update(Advance(one, one.automatic() ? busy_machines : none));
  }
  RETURN_IF_ERROR(advanced);
  absl::Time due = absl::InfiniteFuture();
  for (const auto& [id, retry] : retries_) due = std::min(due, retry.due);
  return due;
}

absl::StatusOr<std::set<std::string>> Investigator::BusyMachines(
    const std::vector<v1::Investigation>& running) const {
  std::set<std::string> machines;
  for (const v1::Investigation& one : running) {
    if (!one.automatic() || one.experiments().empty()) continue;
    const v1::Experiment& last = *one.experiments().rbegin();
    if (!last.outcome().empty()) continue;
    ASSIGN_OR_RETURN(const v1::Run run, controller_.Run(last.run_id()));
    for (const v1::Job& job : run.jobs()) {
      if (!model::HasEnded(job.state())) machines.insert(job.machine());
    }
  }
  return machines;
}

bool Investigator::IsObsolete(const v1::Investigation& investigation,
                              const std::vector<v1::Alert>& alerts) const {
  const auto alert = std::ranges::find(alerts, investigation.alert_id(), &v1::Alert::id);
  if (!investigation.automatic() || alert == alerts.end()) return false;
  // A later one has taken its place, as when its alert was closed and opened again.
  if (alert->investigation() > investigation.id()) return true;
  const bool alert_has_result =
      alert->change() != 0 || alert->confirmation() == v1::CONFIRMATION_REFUTED;
  if (alert_has_result) return false;
  return !model::IsOpen(*alert) || config_.settings().skip_investigations();
}

bool Investigator::PostponeFetch(const v1::Investigation& investigation) {
  FetchRetry& retry = retries_[investigation.id()];
  retry.due =
      absl::Now() + protocol::Backoff(++retry.failures, absl::Seconds(1), kLongestFetchPause);
  if (retry.failures < (investigation.automatic() ? kFetchTriesForLab : kFetchTriesForPerson))
    return true;
  retries_.erase(investigation.id());
  return false;
}

absl::Status Investigator::StartForAlerts(const std::vector<v1::Alert>& alerts) {
  for (const v1::Alert& alert : alerts) {
    if (alert.confirmation() != v1::CONFIRMATION_PENDING || !model::IsOpen(alert)) continue;
    if (alert.investigation() == 0) {
      v1::Investigation asked;
      asked.set_alert_id(alert.id());
      asked.set_automatic(true);
      RETURN_IF_ERROR(
          controller_.connection().Call(&TrackingStub::StartInvestigation, asked).status());
      continue;
    }
    ASSIGN_OR_RETURN(const v1::Investigation own, controller_.Investigation(alert.investigation()));
    if (own.state() != v1::STATE_RUNNING ||
        own.conclusion().confirmation() != v1::CONFIRMATION_UNSPECIFIED)
      RETURN_IF_ERROR(UpdateAlerts(own));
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
    RETURN_IF_ERROR(controller_.connection().ForEachPage(
        &ControllerStub::ListRuns, request, [&](const auto& page) {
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
    AddMissingByName(config.suites(), *merged.mutable_suites());
    AddMissingByName(config.configurations(), *merged.mutable_configurations());
  }
  return merged;
}

absl::Status Investigator::Prepare(v1::Investigation& investigation) const {
  const v1::Settings& settings = config_.settings();
  const absl::Duration usual = protocol::DurationOr(settings.budget(), kDefaultInvestigationBudget);
  *investigation.mutable_budget() =
      protocol::ToProto(protocol::DurationOr(investigation.budget(), usual));
  if (investigation.has_request()) return absl::OkStatus();

  ASSIGN_OR_RETURN(const v1::Alert alert, controller_.Alert(investigation.alert_id()));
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
                     controller_.connection().Call(&ControllerStub::ResolveRevision, asked));
  }
  return absl::OkStatus();
}

absl::Status Investigator::UpdateAlerts(const v1::Investigation& investigation) const {
  ASSIGN_OR_RETURN(const std::vector<v1::Alert> alerts,
                   controller_.Alerts(project_, /*whole=*/true));
  for (const v1::Alert& alert :
       AlertsAfter(investigation, alerts, config_.settings(), absl::Now())) {
    ASSIGN_OR_RETURN(const v1::Alert saved, controller_.Save(alert));
    system::LogEvent(
        absl::StrCat("alert ", saved.id(), " of ", project_, ": ", saved.events().rbegin()->text()),
        {{"action", "alert.investigate"}, {"alert", absl::StrCat(saved.id())}});
  }
  return absl::OkStatus();
}

absl::Status Investigator::Advance(const v1::Investigation& stored,
                                   std::set<std::string>& busy_machines) {
  using google::protobuf::util::MessageDifferencer;
  if (retries_.contains(stored.id()) && retries_[stored.id()].due > absl::Now())
    return absl::OkStatus();
  v1::Investigation current = stored;
  RETURN_IF_ERROR(Prepare(current));
  ASSIGN_OR_RETURN(const InvestigationProgress progress,
                   InvestigateInLab(controller_, current, caches_[current.id()], busy_machines));
  const v1::Conclusion& conclusion = progress.conclusion;
  const bool cannot_fetch = progress.state == InvestigationProgress::State::kCannotFetch;
  if (!cannot_fetch) retries_.erase(current.id());
  current.set_problem(progress.fetch_error);
  *current.mutable_conclusion() = conclusion;
  const bool gives_up = cannot_fetch && !PostponeFetch(current);
  const bool ended = progress.state == InvestigationProgress::State::kEnded || gives_up;
  if (ended) {
    const bool failed = cannot_fetch || conclusion.confirmation() == v1::CONFIRMATION_IMPOSSIBLE;
    current.set_state(failed ? v1::STATE_FAILED : v1::STATE_SUCCEEDED);
  }
  if (MessageDifferencer::Equals(current, stored)) return absl::OkStatus();
  const bool has_news = ended || conclusion.confirmation() != stored.conclusion().confirmation();

  // A report reads the changes from the investigation, so they are stored before an alert names
  // one. It ends only afterwards, so that a crash in between is made up for.
  const v1::State state = current.state();
  current.set_state(v1::STATE_RUNNING);
  const absl::StatusOr<v1::Investigation> saved = controller_.Save(current);
  const bool has_new_experiment = current.experiments_size() > stored.experiments_size();
  // If it was cancelled meanwhile, nothing else knows of the new run.
  if (IsLostRace(saved.status()) && has_new_experiment) {
    ASSIGN_OR_RETURN(const v1::Investigation latest, controller_.Investigation(current.id()));
    const uint64_t run = current.experiments().rbegin()->run_id();
    if (latest.state() == v1::STATE_CANCELLED && run != 0) return controller_.CancelRun(run);
  }
  ASSIGN_OR_RETURN(current, saved);
  current.set_state(state);
  if (current.alert_id() != 0 && has_news) RETURN_IF_ERROR(UpdateAlerts(current));
  return ended ? controller_.Save(current).status() : absl::OkStatus();
}

}  // namespace perflab::analyzer
