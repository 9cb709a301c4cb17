#include "analyzer/controller_client/matrix_reader.h"

#include <set>

#include "analyzer/matrix/alert_matrix.h"
#include "analyzer/matrix/build_matrix.h"
#include "analyzer/matrix/from_lab.h"
#include "analyzer/matrix/options.h"
#include "analyzer/statistics/launch_spread.h"
#include "common/system/parallel.h"
#include "config/settings.h"
#include "model/launch_encoding.h"
#include "perflab/v1/controller.grpc.pb.h"

namespace perflab::analyzer {
namespace {

using Stub = v1::Controller::Stub;

constexpr uint32_t kPageSize = 1000;
// Past this, trying each on every name takes longer than judging all benchmarks.
constexpr size_t kMostFiltersOfAlert = 200;

absl::StatusOr<LabRecords> ReadRevision(const rpc::Client& controller, const v1::Matrix& heading,
                                        const std::string& revision) {
  v1::ReadLaunchesRequest request;
  request.set_project(heading.project());
  request.set_run_id(heading.run_id());
  request.add_revisions(revision);
  *request.mutable_filters() = heading.options().filters();
  LabRecords records;
  const auto add = [&](v1::ReadLaunchesResponse& response) {
    for (v1::Subject& subject : *response.mutable_subjects())
      records.subjects[subject.id()].Swap(&subject);
    for (v1::Launch& part : *response.mutable_launches())
      model::AppendPart(std::move(part), records.launches);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(controller.Read(&Stub::ReadLaunches, request,
                                  *controller.NewContext(rpc::kBulkCallTimeout), add));
  return records;
}

// Each in a stream of its own, since one stream leaves a core idle.
absl::Status ReadRevisions(const rpc::Client& controller, const v1::Matrix& heading,
                           const std::set<std::string>& revisions, LabRecords& records) {
  const std::vector ids(revisions.begin(), revisions.end());
  std::vector<absl::StatusOr<LabRecords>> by_revision(ids.size());
  system::ParallelFor(ids.size(), ids.size(), [&](size_t at) {
    by_revision[at] = ReadRevision(controller, heading, ids[at]);
  });
  for (absl::StatusOr<LabRecords>& part : by_revision) {
    RETURN_IF_ERROR(part.status());
    records.subjects.merge(part->subjects);
    std::ranges::move(part->launches, std::back_inserter(records.launches));
  }
  return absl::OkStatus();
}

// Runs must be read first: a job that had ended by then has all its launches stored.
absl::Status ReadResults(const rpc::Client& controller, const v1::Matrix& heading,
                         LabRecords& records) {
  std::set<std::string> revisions;
  std::map<std::string, std::string> commits_by_label;
  // A run's other arms are read too, since their failures end batches.
  if (heading.run_id() == 0) {
    for (const v1::Revision* revision : {&heading.base().revision(), &heading.diff().revision()}) {
      revisions.insert(revision->id());
      if (!revision->tagged()) continue;
      revisions.insert(revision->name());
      commits_by_label[revision->name()] = revision->id();
    }
  } else {
    for (const v1::Arm& arm : records.runs.front().request().arms())
      revisions.insert(arm.revision().id());
  }
  RETURN_IF_ERROR(ReadRevisions(controller, heading, revisions, records));
  for (v1::Launch& launch : records.launches) {
    if (commits_by_label.contains(launch.revision()))
      launch.set_revision(commits_by_label[launch.revision()]);
  }
  if (heading.options().selector().empty()) return absl::OkStatus();
  v1::ListMachinesRequest machines;
  machines.set_page_size(kPageSize);
  return controller.ForEachPage(
      &Stub::ListMachines, machines, [&](const v1::ListMachinesResponse& page) {
        records.machines.insert(records.machines.end(), page.machines().begin(),
                                page.machines().end());
        return true;
      });
}

absl::StatusOr<v1::Matrix> MatrixOfRun(const rpc::Client& controller, const v1::RunArms& asked,
                                       v1::Matrix heading) {
  v1::RunId id;
  id.set_id(asked.run_id());
  ASSIGN_OR_RETURN(const v1::Run run, controller.Call(&Stub::GetRun, id));
  const auto& arms = run.request().arms();
  if (std::max(asked.base(), asked.diff()) >= static_cast<uint32_t>(arms.size())) {
    return BadInput("run ", run.id(), " has ", arms.size(), " arms, which count from 0");
  }
  heading = MatrixHeadingOf(run, {asked.base(), asked.diff()}, heading.options());
  LabRecords records{.runs = {run}};
  RETURN_IF_ERROR(ReadResults(controller, heading, records));
  return BuildMatrix(CompareArms(records, {asked.base(), asked.diff()}, std::move(heading)));
}

absl::StatusOr<v1::Arm> ResolveArm(const rpc::Client& controller, const std::string& project,
                                   v1::Arm arm) {
  v1::ResolveRevisionRequest request;
  request.set_project(project);
  request.set_name(arm.revision().name());
  ASSIGN_OR_RETURN(*arm.mutable_revision(), controller.Call(&Stub::ResolveRevision, request));
  return arm;
}

absl::StatusOr<v1::Matrix> WithHistory(Comparison comparison, HistoryReader& history_reader) {
  const std::string name = comparison.heading.project();
  ASSIGN_OR_RETURN(const v1::Tracked tracked, history_reader.controller().Tracked(name));
  config::AddDirections(tracked.config().settings().rules(),
                        *comparison.heading.mutable_options()->mutable_rules());

  // A history is of no use to paired rounds.
  if (std::ranges::none_of(comparison.platforms, &LaunchSet::has_both_sides,
                           &PlatformResults::unpaired))
    return BuildMatrix(std::move(comparison));
  const auto& branches = comparison.heading.base().revision().branches();
  const std::string& diff = comparison.heading.diff().revision().id();
  const auto& globs = comparison.heading.options().filters();
  ASSIGN_OR_RETURN(
      const std::shared_ptr<const BranchHistory> results,
      history_reader.LatestPoints(tracked.config(), branches.empty() ? "" : branches[0],
                                  std::vector(globs.begin(), globs.end()), diff,
                                  statistics::kMostHistoryPointsForMargin + 1));
  // The change that is being judged must not count as the usual noise.
  const std::optional<uint32_t> diff_position = results->timeline().PositionOf(diff);
  comparison.history = [&](const v1::Platform& platform, const v1::Subject& subject) {
    std::vector<double> values;
    const auto series = results->Find(subject, platform.machine(), platform.configuration());
    if (!series) return values;
    const std::span<const Point> points = results->PointsOf(*series);
    values.reserve(statistics::kMostHistoryPointsForMargin + 1);
    for (const Point& point :
         points.last(std::min(points.size(), statistics::kMostHistoryPointsForMargin + 1))) {
      if (point.revision != diff_position) values.push_back(point.value);
    }
    return values;
  };
  return BuildMatrix(std::move(comparison));
}

absl::StatusOr<v1::Matrix> MatrixOfStored(const rpc::Client& controller,
                                          const v1::StoredArms& asked, v1::Matrix heading,
                                          HistoryReader* history_reader) {
  if (asked.base().configuration().empty() != asked.diff().configuration().empty()) {
    return BadInput("give both --base-configuration and --diff-configuration, or neither");
  }
  heading.set_project(asked.project());
  ASSIGN_OR_RETURN(*heading.mutable_base(), ResolveArm(controller, asked.project(), asked.base()));
  ASSIGN_OR_RETURN(*heading.mutable_diff(), ResolveArm(controller, asked.project(), asked.diff()));
  LabRecords records;
  v1::ListRunsRequest runs;
  runs.set_project(asked.project());
  runs.set_revision(heading.diff().revision().id());
  runs.set_page_size(kPageSize);
  RETURN_IF_ERROR(
      controller.ForEachPage(&Stub::ListRuns, runs, [&](const v1::ListRunsResponse& page) {
        records.runs.insert(records.runs.end(), page.runs().begin(), page.runs().end());
        return true;
      }));
  RETURN_IF_ERROR(ReadResults(controller, heading, records));
  Comparison comparison = CompareStored(records, std::move(heading));
  if (history_reader == nullptr) return BuildMatrix(std::move(comparison));
  return WithHistory(std::move(comparison), *history_reader);
}

absl::StatusOr<v1::Matrix> MatrixAcrossAlert(const rpc::Client& controller, uint64_t id,
                                             v1::Matrix heading, HistoryReader& history_reader) {
  ASSIGN_OR_RETURN(const v1::Alert alert, history_reader.controller().Alert(id));
  v1::MatrixOptions& options = *heading.mutable_options();
  // Detection has judged the series by the project's thresholds already.
  const v1::Threshold asked =
      options.threshold().is_default() ? v1::Threshold() : options.threshold();
  if (options.threshold().is_default()) {
    ASSIGN_OR_RETURN(const v1::Tracked tracked,
                     history_reader.controller().Tracked(alert.project()));
    for (const v1::Rule& rule : tracked.config().settings().rules()) {
      *options.add_rules() = rule;
      if (rule.benchmarks() == "*" && rule.has_threshold())
        *options.mutable_threshold() = rule.threshold();
    }
  }
  if (options.filters().empty()) {
    std::set<std::string> benchmarks;
    for (const v1::Movement& one : alert.finding().movements())
      benchmarks.insert(one.subject().benchmark());
    if (benchmarks.size() <= kMostFiltersOfAlert)
      options.mutable_filters()->Assign(benchmarks.begin(), benchmarks.end());
  }
  v1::StoredArms ends;
  ends.set_project(alert.project());
  ends.mutable_base()->mutable_revision()->set_name(alert.finding().range().base());
  ends.mutable_diff()->mutable_revision()->set_name(alert.finding().range().last());
  ASSIGN_OR_RETURN(v1::Matrix stored,
                   MatrixOfStored(controller, ends, std::move(heading), &history_reader));
  return MatrixOfAlert(std::move(stored), alert, asked);
}

}  // namespace

absl::StatusOr<v1::Matrix> MatrixFromLab(const rpc::Client& controller,
                                         const v1::MatrixRequest& request,
                                         HistoryReader* history_reader) {
  v1::Matrix heading;
  ASSIGN_OR_RETURN(*heading.mutable_options(), CompleteOptions(request.options()));
  if (request.has_run()) return MatrixOfRun(controller, request.run(), std::move(heading));
  if (request.has_stored())
    return MatrixOfStored(controller, request.stored(), std::move(heading), history_reader);
  if (request.has_alert_id() && history_reader != nullptr)
    return MatrixAcrossAlert(controller, request.alert_id(), std::move(heading), *history_reader);
  return BadInput("name a run, an alert, or a project and two revisions");
}

}  // namespace perflab::analyzer
