#include "analyzer/controller_client/controller_client.h"

#include "absl/strings/match.h"
#include "analyzer/controller_client/errors.h"
#include "model/fetch_error.h"
#include "model/inspection_files.h"
#include "perflab/v1/outbox.grpc.pb.h"
#include "perflab/v1/series.grpc.pb.h"

namespace perflab::analyzer {
namespace {

constexpr uint32_t kLargestPage = 1000;
constexpr int kMostSaveTries = 5;

using SeriesStub = v1::SeriesStore::Stub;

template <typename Request = v1::GetTrackedRequest>
Request RequestForProject(const std::string& project) {
  Request request;
  request.set_project(project);
  return request;
}

template <typename Stub, typename Request, typename Response, typename Item>
absl::StatusOr<std::vector<Item>> AllPages(
    const rpc::Client& connection,
    grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*), Request request,
    const google::protobuf::RepeatedPtrField<Item>& (Response::*items)() const) {
  request.set_page_size(kLargestPage);
  std::vector<Item> all;
  RETURN_IF_ERROR(connection.ForEachPage(method, request, [&](const Response& page) {
    all.insert(all.end(), (page.*items)().begin(), (page.*items)().end());
    return true;
  }));
  return all;
}

}  // namespace

absl::StatusOr<v1::Tracked> ControllerClient::Tracked(const std::string& project) const {
  return connection_.Call(&TrackingStub::GetTracked, RequestForProject(project));
}

absl::StatusOr<std::optional<v1::Tracked>> ControllerClient::FindTracked(
    const std::string& project) const {
  absl::StatusOr<v1::Tracked> tracked = Tracked(project);
  if (absl::IsNotFound(tracked.status())) return std::nullopt;
  RETURN_IF_ERROR(tracked.status());
  return *std::move(tracked);
}

absl::StatusOr<v1::Outlets> ControllerClient::Outlets(const std::string& project) const {
  return connection_.Call(&TrackingStub::GetOutlets, RequestForProject(project));
}

absl::StatusOr<std::vector<v1::Machine>> ControllerClient::Machines() const {
  return AllPages(connection_, &ControllerStub::ListMachines, v1::ListMachinesRequest(),
                  &v1::ListMachinesResponse::machines);
}

absl::StatusOr<v1::Run> ControllerClient::Run(uint64_t id) const {
  v1::RunId request;
  request.set_id(id);
  return connection_.Call(&ControllerStub::GetRun, request);
}

absl::StatusOr<std::optional<v1::Run>> ControllerClient::LatestRun(
    const std::string& project, const std::string& revision,
    const std::function<bool(const v1::Run&)>& wanted) const {
  auto request = RequestForProject<v1::ListRunsRequest>(project);
  request.set_revision(revision);
  std::optional<v1::Run> latest;
  RETURN_IF_ERROR(
      connection_.ForEachPage(&ControllerStub::ListRuns, request, [&](const auto& page) {
        const auto found = std::ranges::find_if(page.runs(), wanted);
        if (found != page.runs().end()) latest = *found;
        return !latest;
      }));
  return latest;
}

absl::StatusOr<Submission> ControllerClient::SubmitRun(const v1::RunRequest& request) const {
  using Kind = Submission::Kind;
  absl::StatusOr<v1::Run> run =
      connection_.Call(&ControllerStub::SubmitRun, request, rpc::kBulkCallTimeout);
  if (run.ok()) return Submission{.kind = Kind::kAccepted, .run = *std::move(run)};
  // First, since a failed fetch has the code of a refusal.
  if (model::IsFetchError(run.status()))
    return Submission{.kind = Kind::kCannotFetch, .error = run.status()};
  if (IsRefusal(run.status())) return Submission{.kind = Kind::kRefused, .error = run.status()};
  return run.status();
}

absl::Status ControllerClient::CancelRun(uint64_t run) const {
  v1::RunId request;
  request.set_id(run);
  return connection_.Call(&ControllerStub::CancelRun, request).status();
}

template <typename Method, typename Request, typename Take>
absl::Status ControllerClient::ReadStream(Method method, const Request& request,
                                          const Take& take) const {
  const std::unique_ptr<grpc::ClientContext> context =
      connection_.NewContext(rpc::kBulkCallTimeout);
  const std::stop_callback cancel(stop_, [&] { context->TryCancel(); });
  return connection_.Read(method, request, *context, [&](auto& piece) {
    take(piece);
    return absl::OkStatus();
  });
}

absl::StatusOr<v1::SeriesList> ControllerClient::ListSeries(const std::string& project) const {
  v1::SeriesList list;
  RETURN_IF_ERROR(ReadStream(&SeriesStub::ListSeries,
                             RequestForProject<v1::ListSeriesRequest>(project),
                             [&](const v1::SeriesList& piece) { list.MergeFrom(piece); }));
  return list;
}

absl::StatusOr<std::vector<v1::Revision>> ControllerClient::ListMeasured(
    const std::string& project, const std::string& branch) const {
  auto request = RequestForProject<v1::ListRevisionsRequest>(project);
  request.set_branch(branch);
  std::vector<v1::Revision> all;
  RETURN_IF_ERROR(
      ReadStream(&SeriesStub::ListMeasured, request, [&](v1::ListRevisionsResponse& piece) {
        std::ranges::move(*piece.mutable_revisions(), std::back_inserter(all));
      }));
  return all;
}

absl::Status ControllerClient::ReadPoints(const v1::ReadPointsRequest& request,
                                          const Receive& receive) const {
  return ReadStream(&SeriesStub::ReadPoints, request, receive);
}

absl::StatusOr<v1::Backlog> ControllerClient::Backlog(const std::string& project) const {
  return connection_.Call(&SeriesStub::GetBacklog,
                          RequestForProject<v1::ListSeriesRequest>(project));
}

absl::Status ControllerClient::FinishBacklog(const std::string& project,
                                             const v1::Backlog& done) const {
  auto request = RequestForProject<v1::FinishBacklogRequest>(project);
  request.set_analyzer(id_);
  *request.mutable_done() = done;
  return connection_.Call(&SeriesStub::FinishBacklog, request).status();
}

absl::StatusOr<v1::OutboxState> ControllerClient::UpdateOutbox(
    v1::UpdateOutboxRequest request) const {
  request.set_analyzer(id_);
  return connection_.Call(&v1::Outbox::Stub::UpdateOutbox, request);
}

absl::Status ControllerClient::Save(const std::string& project,
                                    const v1::CommentRequests& requests) const {
  auto request = RequestForProject<v1::SaveCommentRequestsRequest>(project);
  request.set_analyzer(id_);
  *request.mutable_requests() = requests;
  return connection_.Call(&TrackingStub::SaveCommentRequests, request).status();
}

absl::StatusOr<v1::Commits> ControllerClient::Commits(const std::string& project,
                                                      const v1::Range& range,
                                                      const v1::Settings& settings) const {
  v1::ListCommitsRequest request;
  request.set_project(project);
  request.set_base(range.base());
  request.set_last(range.last());
  for (const v1::PathLabel& label : settings.path_labels())
    request.mutable_paths()->MergeFrom(label.paths());
  return connection_.Call(&TrackingStub::ListCommits, request);
}

absl::StatusOr<std::vector<v1::Alert>> ControllerClient::Alerts(const std::string& project,
                                                                bool whole) const {
  v1::ListAlertsRequest request;
  request.set_project(project);
  request.set_closed(true);
  request.set_whole(whole);
  return AllPages(connection_, &TrackingStub::ListAlerts, request, &v1::ListAlertsResponse::alerts);
}

absl::StatusOr<v1::Alert> ControllerClient::Alert(uint64_t id) const {
  v1::AlertId request;
  request.set_id(id);
  return connection_.Call(&TrackingStub::GetAlert, request);
}

absl::StatusOr<v1::Alert> ControllerClient::Save(const v1::Alert& alert) const {
  v1::SaveAlertRequest request;
  request.set_analyzer(id_);
  *request.mutable_alert() = alert;
  return connection_.Call(&TrackingStub::SaveAlert, request);
}

absl::StatusOr<v1::Alert> ControllerClient::ChangeAlert(
    uint64_t id, const std::function<void(v1::Alert&)>& change) const {
  for (int tries = 1;; ++tries) {
    ASSIGN_OR_RETURN(v1::Alert alert, Alert(id));
    change(alert);
    absl::StatusOr<v1::Alert> saved = Save(alert);
    if (!IsLostRace(saved.status()) || tries == kMostSaveTries) return saved;
  }
}

absl::StatusOr<v1::Investigation> ControllerClient::Investigation(uint64_t id) const {
  v1::InvestigationId request;
  request.set_id(id);
  return connection_.Call(&TrackingStub::GetInvestigation, request);
}

absl::StatusOr<std::vector<v1::Investigation>> ControllerClient::RunningInvestigations(
    const std::string& project) const {
  v1::ListInvestigationsRequest request;
  request.set_project(project);
  return AllPages(connection_, &TrackingStub::ListInvestigations, request,
                  &v1::ListInvestigationsResponse::investigations);
}

absl::Status ControllerClient::CancelInvestigation(uint64_t id) const {
  v1::InvestigationId request;
  request.set_id(id);
  return connection_.Call(&TrackingStub::CancelInvestigation, request).status();
}

absl::StatusOr<v1::Investigation> ControllerClient::Save(
    const v1::Investigation& investigation) const {
  v1::SaveInvestigationRequest request;
  request.set_analyzer(id_);
  *request.mutable_investigation() = investigation;
  return connection_.Call(&TrackingStub::SaveInvestigation, request);
}

absl::StatusOr<std::map<std::string, std::string>> ControllerClient::Files(uint64_t run) const {
  v1::RunId request;
  request.set_id(run);
  std::map<std::string, std::string> files;
  const std::string trace_folder = absl::StrCat("/", model::kTraceTool, "/");
  const auto append = [&](const v1::FilePiece& piece) {
    std::string& file = files[piece.path()];
    // A trace can be huge, and only people read it, so its first piece is enough.
    const bool is_trace = absl::StrContains(piece.path(), trace_folder);
    if (!is_trace || file.empty()) file += piece.data();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(connection_.Read(&ControllerStub::ReadFiles, request,
                                   *connection_.NewContext(rpc::kBulkCallTimeout), append));
  return files;
}

}  // namespace perflab::analyzer
