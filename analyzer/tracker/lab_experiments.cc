#include "analyzer/tracker/lab_experiments.h"

#include "analyzer/controller_client/errors.h"
#include "analyzer/controller_client/matrix_reader.h"
#include "analyzer/experiment/experiment_runner.h"
#include "analyzer/history/series_queries.h"
#include "analyzer/investigate/investigate.h"
#include "analyzer/matrix/options.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "google/protobuf/text_format.h"
#include "model/fetch_error.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kExperimentKeyLength = 24;
// A search that has not ended by then never will.
constexpr int kMostExperiments = 1000;
constexpr size_t kLongestOutcome = 500;

std::string ExperimentKey(v1::Experiment::Aim aim, const v1::RunRequest& request, int repeat) {
  // The text form, because it puts maps in order.
  std::string text;
  google::protobuf::TextFormat::PrintToString(request, &text);
  return rpc::Digest(absl::StrCat(aim, " ", repeat, " ", text)).substr(0, kExperimentKeyLength);
}

absl::StatusOr<v1::StoredValues> ReadHistory(const ControllerClient& controller,
                                             const std::string& project,
                                             const v1::Movement& series) {
  constexpr uint32_t kMostPoints = 500;
  v1::HistoryRequest request;
  request.add_filters(series.subject().benchmark());
  request.add_metrics(series.subject().metric());
  request.set_last(kMostPoints);
  ASSIGN_OR_RETURN(v1::Tracked tracked, controller.Tracked(project));
  tracked.mutable_config()->set_project(project);
  const absl::StatusOr<v1::History> history = HistoryOf(controller, tracked.config(), {}, request);
  v1::StoredValues found;
  // A search can do without, as when the name matches too many series.
  if (IsRefusal(history.status())) return found;
  RETURN_IF_ERROR(history.status());
  for (const v1::Series& stored : history->series()) {
    v1::Movement own;
    *own.mutable_subject() = stored.subject();
    own.set_machine(stored.platform().machine());
    own.set_configuration(stored.platform().configuration());
    if (SeriesKey(own) != SeriesKey(series)) continue;
    for (int point = 0; point < stored.values_size(); ++point) {
      const v1::Revision& revision = history->revisions(static_cast<int>(stored.revisions(point)));
      (*found.mutable_values())[revision.id()] = stored.values(point);
    }
  }
  return found;
}

// Refers to all that it is given.
class LabExperimentRunner : public ExperimentRunner {
 public:
  LabExperimentRunner(const ControllerClient& controller, v1::Investigation& investigation,
                      InvestigationCache& cache, std::set<std::string>& busy_machines)
      : controller_(controller),
        investigation_(investigation),
        cache_(cache),
        busy_machines_(busy_machines) {}

  absl::StatusOr<const ExperimentResult*> Run(v1::Experiment::Aim aim,
                                              const v1::RunRequest& request, int repeat) override;
  absl::StatusOr<v1::Commits> LineTo(const std::string& last,
                                     std::span<const std::string> known) override;
  absl::StatusOr<v1::Unrolled> Unroll(const std::string& commit) override;
  absl::StatusOr<std::map<std::string, double>> History(const v1::Movement& series) override;
  absl::StatusOr<v1::SourceDiffs> DiffSources(const v1::DiffSourcesRequest& request) override;

  void Suspect(const v1::Range& range, size_t commits) override {
    suspected_ = range;
    suspected_count_ = commits;
  }

  // True if the search was stopped only because a run has yet to end.
  bool is_awaiting_run() const { return is_awaiting_run_; }

 private:
  // The error only unwinds the search, and goes no further than InvestigateInLab.
  absl::Status StopToAwaitRun() {
    is_awaiting_run_ = true;
    return absl::UnavailableError("waiting for a run");
  }

  absl::StatusOr<v1::Experiment> Start(v1::Experiment::Aim aim, const v1::RunRequest& request,
                                       const std::string& key);
  // The limit that has been reached, in words. Empty while more may be run.
  std::optional<std::string> ReachedLimit() const;
  absl::Status Submit(v1::RunRequest request, v1::Experiment& experiment);
  absl::StatusOr<ExperimentResult> ReadResult(const v1::RunRequest& request,
                                              v1::Experiment& experiment);
  absl::Duration MachineTimeSpent() const;
  template <typename Method, typename Request, typename Response>
  absl::StatusOr<Response> CallCached(Method method, Request request,
                                      std::map<std::string, Response>& answers) const;

  const ControllerClient& controller_;
  v1::Investigation& investigation_;
  InvestigationCache& cache_;
  std::set<std::string>& busy_machines_;
  v1::Range suspected_;
  size_t suspected_count_ = 0;
  bool is_awaiting_run_ = false;
};

absl::Duration LabExperimentRunner::MachineTimeSpent() const {
  absl::Duration spent;
  for (const v1::Experiment& one : investigation_.experiments())
    spent += protocol::FromProto(one.machine_time());
  return spent;
}

absl::Status LabExperimentRunner::Submit(v1::RunRequest request, v1::Experiment& experiment) {
  for (const v1::Placement& platform : request.platforms()) {
    if (busy_machines_.contains(platform.machine())) return StopToAwaitRun();
  }
  // With it, a crash between this and saving the investigation makes no second run.
  request.set_request_id(
      absl::StrCat("investigation ", investigation_.id(), " ", experiment.key()));
  request.set_priority(v1::PRIORITY_INVESTIGATION);
  // A search needs values, and not verdicts alone.
  request.set_always_measure(true);
  request.set_digest_programs(!investigation_.explain() && !request.has_inspection());
  const absl::Duration left = protocol::FromProto(investigation_.budget()) - MachineTimeSpent();
  if (left < absl::Hours(1)) *request.mutable_budget() = protocol::ToProto(left);
  for (v1::Arm& arm : *request.mutable_arms()) {
    if (arm.revision().kind() == v1::Revision::KIND_LABEL) arm.mutable_revision()->clear_id();
  }
  ASSIGN_OR_RETURN(const Submission submission, controller_.SubmitRun(request));
  if (submission.kind == Submission::Kind::kCannotFetch) return submission.error;
  if (submission.kind == Submission::Kind::kRefused) {
    experiment.set_outcome(std::string(submission.error.message()));
    return absl::OkStatus();
  }
  experiment.set_run_id(submission.run.id());
  for (const v1::Job& job : submission.run.jobs()) busy_machines_.insert(job.machine());
  return absl::OkStatus();
}

absl::StatusOr<v1::Experiment> LabExperimentRunner::Start(v1::Experiment::Aim aim,
                                                          const v1::RunRequest& request,
                                                          const std::string& key) {
  v1::Experiment experiment;
  experiment.set_aim(aim);
  experiment.set_base(request.arms(0).revision().id());
  experiment.set_diff(request.arms(1).revision().id());
  experiment.set_key(key);
  using Aim = v1::Experiment;
  if (aim == Aim::AIM_NARROW || aim == Aim::AIM_VERIFY || aim == Aim::AIM_SEARCH) {
    *experiment.mutable_suspected() = suspected_;
    experiment.set_suspected_count(static_cast<uint32_t>(suspected_count_));
  }
  RETURN_IF_ERROR(Submit(request, experiment));
  return experiment;
}

std::optional<std::string> LabExperimentRunner::ReachedLimit() const {
  const absl::Duration budget = protocol::FromProto(investigation_.budget());
  if (MachineTimeSpent() >= budget) return absl::FormatDuration(budget) + " of machine time";
  if (investigation_.experiments_size() >= kMostExperiments)
    return absl::StrCat(kMostExperiments, " runs");
  return std::nullopt;
}

absl::StatusOr<ExperimentResult> LabExperimentRunner::ReadResult(const v1::RunRequest& request,
                                                                 v1::Experiment& experiment) {
  if (experiment.run_id() == 0) return ExperimentResult{.problem = experiment.outcome()};
  ASSIGN_OR_RETURN(const v1::Run run, controller_.Run(experiment.run_id()));
  if (!model::HasEnded(run.state())) return StopToAwaitRun();

  v1::MatrixRequest asked;
  asked.mutable_run()->set_run_id(run.id());
  asked.mutable_run()->set_diff(1);
  *asked.mutable_options() = OptionsOf(request.criteria());
  asked.mutable_options()->clear_metrics();
  asked.mutable_options()->set_distributions(true);
  ASSIGN_OR_RETURN(const v1::Matrix matrix, MatrixFromLab(controller_.connection(), asked));
  ExperimentResult result = ExperimentResultOf(run, matrix);
  if (request.has_inspection()) {
    ASSIGN_OR_RETURN(result.files, controller_.Files(run.id()));
  }
  absl::Duration spent;
  for (const v1::Job& job : run.jobs()) {
    if (job.has_start_time())
      spent += protocol::FromProto(job.end_time()) - protocol::FromProto(job.start_time());
  }
  *experiment.mutable_machine_time() = protocol::ToProto(spent);
  experiment.set_outcome(
      text::ValidUtf8(DescribeResult(result, request.criteria()).substr(0, kLongestOutcome)));
  return result;
}

absl::StatusOr<const ExperimentResult*> LabExperimentRunner::Run(v1::Experiment::Aim aim,
                                                                 const v1::RunRequest& request,
                                                                 int repeat) {
  const std::string key = ExperimentKey(aim, request, repeat);
  auto& experiments = *investigation_.mutable_experiments();
  auto known = std::ranges::find(experiments, key, &v1::Experiment::key);
  if (known == experiments.end()) {
    if (const std::optional<std::string> limit = ReachedLimit()) {
      ExperimentResult& not_run = cache_.experiment_results[""];
      not_run = {.problem = "the budget of " + *limit + " is spent", .over_budget = true};
      return &not_run;
    }
    ASSIGN_OR_RETURN(v1::Experiment experiment, Start(aim, request, key));
    experiments.Add(std::move(experiment));
    known = experiments.end() - 1;
  }
  if (known->outcome().empty() || !cache_.experiment_results.contains(key)) {
    ASSIGN_OR_RETURN(cache_.experiment_results[key], ReadResult(request, *known));
  }
  return &cache_.experiment_results[key];
}

template <typename Method, typename Request, typename Response>
absl::StatusOr<Response> LabExperimentRunner::CallCached(
    Method method, Request request, std::map<std::string, Response>& answers) const {
  request.set_project(investigation_.project());
  const std::string key = request.SerializeAsString();
  if (!answers.contains(key)) {
    ASSIGN_OR_RETURN(Response answer,
                     controller_.connection().Call(method, request, rpc::kBulkCallTimeout));
    answers[key] = std::move(answer);
  }
  return answers[key];
}

absl::StatusOr<v1::Commits> LabExperimentRunner::LineTo(const std::string& last,
                                                        std::span<const std::string> known) {
  v1::ListCommitsRequest request;
  request.set_last(last);
  request.set_base(known.front());
  request.mutable_known()->Assign(known.begin() + 1, known.end());
  request.set_classify(true);
  return CallCached(&TrackingStub::ListCommits, request, cache_.lines);
}

absl::StatusOr<v1::Unrolled> LabExperimentRunner::Unroll(const std::string& commit) {
  v1::UnrollRequest request;
  request.set_commit(commit);
  return CallCached(&TrackingStub::UnrollSubmodules, request, cache_.rolls);
}

absl::StatusOr<v1::SourceDiffs> LabExperimentRunner::DiffSources(
    const v1::DiffSourcesRequest& request) {
  return CallCached(&TrackingStub::DiffSources, request, cache_.sources);
}

absl::StatusOr<std::map<std::string, double>> LabExperimentRunner::History(
    const v1::Movement& series) {
  const std::string key = rpc::Digest(SeriesKey(series)).substr(0, kExperimentKeyLength);
  auto& histories = *investigation_.mutable_histories();
  if (!histories.contains(key)) {
    ASSIGN_OR_RETURN(v1::StoredValues stored,
                     ReadHistory(controller_, investigation_.project(), series));
    histories[key] = std::move(stored);
  }
  return std::map<std::string, double>(histories[key].values().begin(),
                                       histories[key].values().end());
}

}  // namespace

absl::StatusOr<InvestigationProgress> InvestigateInLab(const ControllerClient& controller,
                                                       v1::Investigation& investigation,
                                                       InvestigationCache& cache,
                                                       std::set<std::string>& busy_machines) {
  using State = InvestigationProgress::State;
  LabExperimentRunner runner(controller, investigation, cache, busy_machines);
  InvestigationProgress progress;
  absl::Status status = Investigate(investigation, runner, progress.conclusion);
  if (status.ok()) {
    progress.state = State::kEnded;
  } else if (runner.is_awaiting_run()) {
    progress.state = State::kAwaitingRun;
  } else if (model::IsFetchError(status)) {
    progress.state = State::kCannotFetch;
    progress.fetch_error = std::string(status.message());
  } else {
    return status;
  }
  return progress;
}

}  // namespace perflab::analyzer
