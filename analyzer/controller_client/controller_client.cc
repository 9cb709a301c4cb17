#include "analyzer/controller_client/controller_client.h"
#include "absl/strings/match.h"
#include "model/inspection_files.h"
#include "perflab/v1/outbox.grpc.pb.h"
#include "perflab/v1/series.grpc.pb.h"

namespace perflab::analyzer {
namespace {

constexpr uint32_t kLargestPage = 1000;
constexpr int kMostSaveTries = 5;

using SeriesStub = v1::SeriesStore::Stub;

template <typename Request = v1::GetTrackedRequest>
Request Naming(const std::string& project) {
  Request request;
  request.set_project(project);
  return request;
}

template <typename Stub, typename Request, typename Response, typename Item>
absl::StatusOr<std::vector<Item>> AllPages(
    const rpc::Client& peer,
    grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*), Request request,
    const google::protobuf::RepeatedPtrField<Item>& (Response::*items)() const) {
  request.set_page_size(kLargestPage);
  std::vector<Item> all;
  RETURN_IF_ERROR(peer.ForEachPage(method, request, [&](const Response& page) {
    all.insert(all.end(), (page.*items)().begin(), (page.*items)().end());
    return true;
  }));
  return all;
}

}  // namespace

absl::StatusOr<v1::Tracked> Lab::Tracked(const std::string& project) const {
  return peer_.Call(&TrackingStub::GetTracked, Naming(project));
}

absl::StatusOr<v1::Outlets> Lab::Outlets(const std::string& project) const {
  return peer_.Call(&TrackingStub::GetOutlets, Naming(project));
}

absl::StatusOr<std::vector<v1::Machine>> Lab::Machines() const {
  return AllPages(peer_, &ControllerStub::ListMachines, v1::ListMachinesRequest(),
                  &v1::ListMachinesResponse::machines);
}

absl::StatusOr<v1::Run> Lab::Run(uint64_t id) const {
  v1::RunId request;
  request.set_id(id);
  return peer_.Call(&ControllerStub::GetRun, request);
}

absl::StatusOr<std::optional<v1::Run>> Lab::LatestRun(
    const std::string& project, const std::string& revision,
    const std::function<bool(const v1::Run&)>& wanted) const {
  auto request = Naming<v1::ListRunsRequest>(project);
  request.set_revision(revision);
  std::optional<v1::Run> latest;
  RETURN_IF_ERROR(peer_.ForEachPage(&ControllerStub::ListRuns, request, [&](const auto& page) {
    const auto found = std::ranges::find_if(page.runs(), wanted);
    if (found != page.runs().end()) latest = *found;
    return !latest;
  }));
  return latest;
}

absl::Status Lab::Cancel(uint64_t run) const {
  v1::RunId request;
  request.set_id(run);
  return peer_.Call(&ControllerStub::CancelRun, request).status();
}

template <typename Method, typename Request, typename Take>
absl::Status Lab::ReadStream(Method method, const Request& request, const Take& take) const {
  const std::unique_ptr<grpc::ClientContext> context = peer_.NewContext(rpc::kBulkCallTimeout);
  const std::stop_callback cancel(stop_, [&] { context->TryCancel(); });
  return peer_.Read(method, request, *context, [&](auto& piece) {
    take(piece);
    return absl::OkStatus();
  });
}

absl::StatusOr<v1::SeriesList> Lab::ListSeries(const std::string& project) const {
  v1::SeriesList list;
  RETURN_IF_ERROR(ReadStream(&SeriesStub::ListSeries, Naming<v1::ListSeriesRequest>(project),
                             [&](const v1::SeriesList& piece) { list.MergeFrom(piece); }));
  return list;
}

absl::StatusOr<std::vector<v1::Revision>> Lab::ListMeasured(const std::string& project,
                                                            const std::string& branch) const {
  auto request = Naming<v1::ListRevisionsRequest>(project);
  request.set_branch(branch);
  std::vector<v1::Revision> all;
  RETURN_IF_ERROR(
      ReadStream(&SeriesStub::ListMeasured, request, [&](v1::ListRevisionsResponse& piece) {
        std::ranges::move(*piece.mutable_revisions(), std::back_inserter(all));
      }));
  return all;
}

absl::Status Lab::ReadPoints(const v1::ReadPointsRequest& request, const Receive& receive) const {
  return ReadStream(&SeriesStub::ReadPoints, request, receive);
}

absl::StatusOr<v1::Backlog> Lab::Backlog(const std::string& project) const {
  return peer_.Call(&SeriesStub::GetBacklog, Naming<v1::ListSeriesRequest>(project));
}

absl::Status Lab::Finish(const std::string& project, const v1::Backlog& done) const {
  auto request = Naming<v1::FinishBacklogRequest>(project);
  request.set_analyzer(id_);
  *request.mutable_done() = done;
  return peer_.Call(&SeriesStub::FinishBacklog, request).status();
}

absl::StatusOr<v1::OutboxState> Lab::UpdateOutbox(v1::UpdateOutboxRequest request) const {
  request.set_analyzer(id_);
  return peer_.Call(&v1::Outbox::Stub::UpdateOutbox, request);
}

absl::Status Lab::Save(const std::string& project, const v1::CommentRequests& requests) const {
  auto request = Naming<v1::SaveCommentRequestsRequest>(project);
  request.set_analyzer(id_);
  *request.mutable_requests() = requests;
  return peer_.Call(&TrackingStub::SaveCommentRequests, request).status();
}

absl::StatusOr<v1::Commits> Lab::Commits(const std::string& project, const v1::Range& range,
                                         const v1::Settings& settings) const {
  v1::ListCommitsRequest request;
  request.set_project(project);
  request.set_base(range.base());
  request.set_last(range.last());
  for (const v1::PathLabel& label : settings.path_labels())
    request.mutable_paths()->MergeFrom(label.paths());
  return peer_.Call(&TrackingStub::ListCommits, request);
}

absl::StatusOr<std::vector<v1::Alert>> Lab::Alerts(const std::string& project, bool whole) const {
  v1::ListAlertsRequest request;
  request.set_project(project);
  request.set_closed(true);
  request.set_whole(whole);
  return AllPages(peer_, &TrackingStub::ListAlerts, request, &v1::ListAlertsResponse::alerts);
}

absl::StatusOr<v1::Alert> Lab::Alert(uint64_t id) const {
  v1::AlertId request;
  request.set_id(id);
  return peer_.Call(&TrackingStub::GetAlert, request);
}

absl::StatusOr<v1::Alert> Lab::Save(const v1::Alert& alert) const {
  v1::SaveAlertRequest request;
  request.set_analyzer(id_);
  *request.mutable_alert() = alert;
  return peer_.Call(&TrackingStub::SaveAlert, request);
}

absl::StatusOr<v1::Alert> Lab::Change(uint64_t id,
                                      const std::function<void(v1::Alert&)>& change) const {
  for (int tries = 1;; ++tries) {
    ASSIGN_OR_RETURN(v1::Alert alert, Alert(id));
    change(alert);
    absl::StatusOr<v1::Alert> saved = Save(alert);
    if (!absl::IsAborted(saved.status()) || tries == kMostSaveTries) return saved;
  }
}

absl::StatusOr<v1::Investigation> Lab::Investigation(uint64_t id) const {
  v1::InvestigationId request;
  request.set_id(id);
  return peer_.Call(&TrackingStub::GetInvestigation, request);
}

absl::StatusOr<std::vector<v1::Investigation>> Lab::RunningInvestigations(
    const std::string& project) const {
  v1::ListInvestigationsRequest request;
  request.set_project(project);
  return AllPages(peer_, &TrackingStub::ListInvestigations, request,
                  &v1::ListInvestigationsResponse::investigations);
}

absl::Status Lab::CancelInvestigation(uint64_t id) const {
  v1::InvestigationId request;
  request.set_id(id);
  return peer_.Call(&TrackingStub::CancelInvestigation, request).status();
}

absl::StatusOr<v1::Investigation> Lab::Save(const v1::Investigation& investigation) const {
  v1::SaveInvestigationRequest request;
  request.set_analyzer(id_);
  *request.mutable_investigation() = investigation;
  return peer_.Call(&TrackingStub::SaveInvestigation, request);
}

absl::StatusOr<std::map<std::string, std::string>> Lab::Files(uint64_t run) const {
  v1::RunId request;
  request.set_id(run);
  std::map<std::string, std::string> files;
  RETURN_IF_ERROR(peer_.Read(&ControllerStub::ReadFiles, request, *peer_.NewContext(rpc::kBulkCallTimeout),
                             [&](const v1::FilePiece& piece) {
                               std::string& file = files[piece.path()];
                               // A trace can be huge, and only people read it.
                               if (!absl::StrContains(
                                       piece.path(), absl::StrCat("/", results::kTraceTool, "/")) ||
                                   file.empty())
                                 file += piece.data();
                               return absl::OkStatus();
                             }));
  return files;
}

}  // namespace perflab::analyzer
