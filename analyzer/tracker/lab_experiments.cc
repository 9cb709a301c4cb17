#include "analyzer/tracker/lab_experiments.h"

#include "analyzer/history/series_queries.h"
#include "analyzer/controller_client/matrix_reader.h"
#include "analyzer/matrix/options.h"
#include "model/fetch_error.h"
#include "model/run_queries.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "google/protobuf/text_format.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kExperimentKeyLength = 24;
// A search that has not ended by then never will.
constexpr int kMostExperiments = 1000;
constexpr size_t kLongestOutcome = 500;

absl::Status Waiting() { return absl::OutOfRangeError("waiting for a run"); }

std::string KeyOf(v1::Experiment::Aim aim, const v1::RunRequest& request, int repeat) {
  // The text form, because it puts maps in order.
  std::string text;
  google::protobuf::TextFormat::PrintToString(request, &text);
  return rpc::Digest(absl::StrCat(aim, " ", repeat, " ", text)).substr(0, kExperimentKeyLength);
}

absl::StatusOr<v1::StoredValues> ReadHistory(const Lab& lab, const std::string& project,
                                             const v1::Movement& series) {
  constexpr uint32_t kMostPoints = 500;
  v1::HistoryRequest request;
  request.add_filters(series.subject().benchmark());
  request.add_metrics(series.subject().metric());
  request.set_last(kMostPoints);
  ASSIGN_OR_RETURN(v1::Tracked tracked, lab.Tracked(project));
  tracked.mutable_config()->set_project(project);
  const absl::StatusOr<v1::History> history = HistoryOf(lab, tracked.config(), {}, request);
  v1::StoredValues found;
  // A search can do without, as when the name matches too many series.
  if (absl::IsInvalidArgument(history.status()) || absl::IsNotFound(history.status())) return found;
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

}  // namespace

absl::Duration Experiments::Spent() const {
  absl::Duration spent;
  for (const v1::Experiment& one : investigation_.experiments())
    spent += results::FromProto(one.machine_time());
  return spent;
}

absl::Status Experiments::Submit(v1::RunRequest request, v1::Experiment& experiment) {
  for (const v1::Placement& platform : request.platforms()) {
    if (taken_.contains(platform.machine())) return Waiting();
  }
  // With it, a crash between this and saving the investigation makes no second run.
  request.set_request_id(
      absl::StrCat("investigation ", investigation_.id(), " ", experiment.key()));
  request.set_priority(v1::PRIORITY_INVESTIGATION);
  // A search needs values, and not verdicts alone.
  request.set_always_measure(true);
  request.set_digest_programs(!investigation_.explain() && !request.has_inspection());
  const absl::Duration left = results::FromProto(investigation_.budget()) - Spent();
  if (left < absl::Hours(1)) *request.mutable_budget() = results::ToProto(left);
  for (v1::Arm& arm : *request.mutable_arms()) {
    if (arm.revision().kind() == v1::Revision::KIND_LABEL) arm.mutable_revision()->clear_id();
  }
  const auto run = lab_.peer().Call(&ControllerStub::SubmitRun, request, rpc::kBulkCallTimeout);
  if (results::IsFetchError(run.status())) return run.status();
  if (absl::IsInvalidArgument(run.status()) || absl::IsNotFound(run.status())) {
    experiment.set_outcome(std::string(run.status().message()));
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(run.status());
  experiment.set_run_id(run->id());
  for (const v1::Job& job : run->jobs()) taken_.insert(job.machine());
  return absl::OkStatus();
}

absl::StatusOr<ExperimentResult> Experiments::Read(const v1::RunRequest& request,
                                          v1::Experiment& experiment) const {
  if (experiment.run_id() == 0) return ExperimentResult{.problem = experiment.outcome()};
  ASSIGN_OR_RETURN(const v1::Run run, lab_.Run(experiment.run_id()));
  if (!results::HasEnded(run.state())) return Waiting();

  v1::MatrixRequest asked;
  asked.mutable_run()->set_run_id(run.id());
  asked.mutable_run()->set_diff(1);
  *asked.mutable_options() = OptionsOf(request.criteria());
  asked.mutable_options()->clear_metrics();
  asked.mutable_options()->set_distributions(true);
  ASSIGN_OR_RETURN(const v1::Matrix matrix, MatrixFromLab(lab_.peer(), asked));
  ExperimentResult outcome = ExperimentResultOf(run, matrix);
  if (request.has_inspection()) {
    ASSIGN_OR_RETURN(outcome.files, lab_.Files(run.id()));
  }
  absl::Duration spent;
  for (const v1::Job& job : run.jobs()) {
    if (job.has_start_time())
      spent += results::FromProto(job.end_time()) - results::FromProto(job.start_time());
  }
  *experiment.mutable_machine_time() = results::ToProto(spent);
  experiment.set_outcome(
      text::ValidUtf8(Described(outcome, request.criteria()).substr(0, kLongestOutcome)));
  return outcome;
}

absl::StatusOr<const ExperimentResult*> Experiments::Run(v1::Experiment::Aim aim,
                                                const v1::RunRequest& request, int repeat) {
  const std::string key = KeyOf(aim, request, repeat);
  auto& experiments = *investigation_.mutable_experiments();
  auto known = std::ranges::find(experiments, key, &v1::Experiment::key);
  if (known == experiments.end()) {
    const absl::Duration budget = results::FromProto(investigation_.budget());
    if (Spent() >= budget || experiments.size() >= kMostExperiments) {
      const std::string limit = Spent() >= budget
                                    ? absl::FormatDuration(budget) + " of machine time"
                                    : absl::StrCat(kMostExperiments, " runs");
      return &(notebook_.outcomes[""] = {.problem = "the budget of " + limit + " is spent",
                                         .over_budget = true});
    }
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
    experiments.Add(std::move(experiment));
    known = experiments.end() - 1;
  }
  if (known->outcome().empty() || !notebook_.outcomes.contains(key)) {
    ASSIGN_OR_RETURN(notebook_.outcomes[key], Read(request, *known));
  }
  return &notebook_.outcomes[key];
}

template <typename Method, typename Request, typename Response>
absl::StatusOr<Response> Experiments::CallOnce(Method method, Request request,
                                               std::map<std::string, Response>& answers) const {
  request.set_project(investigation_.project());
  const std::string key = request.SerializeAsString();
  if (!answers.contains(key)) {
    ASSIGN_OR_RETURN(Response answer, lab_.peer().Call(method, request, rpc::kBulkCallTimeout));
    answers[key] = std::move(answer);
  }
  return answers[key];
}

absl::StatusOr<v1::Commits> Experiments::LineTo(const std::string& last,
                                                std::span<const std::string> known) {
  v1::ListCommitsRequest request;
  request.set_last(last);
  request.set_base(known.front());
  request.mutable_known()->Assign(known.begin() + 1, known.end());
  request.set_classify(true);
  return CallOnce(&TrackingStub::ListCommits, request, notebook_.lines);
}

absl::StatusOr<v1::Unrolled> Experiments::Unroll(const std::string& commit) {
  v1::UnrollRequest request;
  request.set_commit(commit);
  return CallOnce(&TrackingStub::UnrollSubmodules, request, notebook_.rolls);
}

absl::StatusOr<v1::SourceDiffs> Experiments::DiffSources(const v1::DiffSourcesRequest& request) {
  return CallOnce(&TrackingStub::DiffSources, request, notebook_.sources);
}

absl::StatusOr<std::map<std::string, double>> Experiments::History(const v1::Movement& series) {
  const std::string key = rpc::Digest(SeriesKey(series)).substr(0, kExperimentKeyLength);
  auto& histories = *investigation_.mutable_histories();
  if (!histories.contains(key)) {
    ASSIGN_OR_RETURN(v1::StoredValues stored, ReadHistory(lab_, investigation_.project(), series));
    histories[key] = std::move(stored);
  }
  return std::map<std::string, double>(histories[key].values().begin(),
                                       histories[key].values().end());
}

}  // namespace perflab::analyzer
