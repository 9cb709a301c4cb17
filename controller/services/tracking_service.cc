#include "controller/services/tracking_service.h"

#include "common/grpc_server/server.h"
#include "controller/mirror/source_diffs.h"
#include "controller/mirror/submodule_unrolling.h"
#include "controller/services/paged_lists.h"
#include "controller/store/records.h"
#include "perflab/v1/tracking.grpc.pb.h"

namespace perflab::controller {
namespace {

class TrackingService final : public v1::Tracking::Service {
 public:
  using Context = grpc::ServerContext;

  TrackingService(LabState& lab, OpenCalls& calls, Watcher& watcher)
      : lab_(lab), calls_(calls), watcher_(watcher) {}

  grpc::Status GetTracked(Context* /*context*/, const v1::GetTrackedRequest* request,
                          v1::Tracked* response) override {
    return rpc::Reply(lab_.tracked.Get(request->project()), response);
  }

  grpc::Status Configure(Context* context, const v1::ProjectConfig* request,
                         v1::Tracked* response) override {
    return Change(*context, response, [&](const std::string& actor) -> absl::StatusOr<v1::Tracked> {
      RETURN_IF_ERROR(lab_.tracked.Configure(*request, actor));
      return lab_.tracked.Get(request->project());
    });
  }

  grpc::Status StartWatch(Context* context, const v1::Watch* request,
                          v1::Branch* response) override {
    return Change(*context, response, [&](const std::string& actor) {
      v1::Watch watch = *request;
      watch.set_creator(actor);
      return watcher_.Start(std::move(watch));
    });
  }

  grpc::Status StopWatch(Context* context, const v1::StopWatchRequest* request,
                         v1::Branch* response) override {
    return Change(*context, response, [&](const std::string& actor) {
      return lab_.tracked.StopWatch(*request, actor);
    });
  }

  grpc::Status SetMute(Context* context, const v1::Mute* request, v1::Tracked* response) override {
    return Change(*context, response, [&](const std::string& actor) -> absl::StatusOr<v1::Tracked> {
      v1::Mute mute = *request;
      mute.set_actor(actor);
      RETURN_IF_ERROR(lab_.tracked.SetMute(mute));
      return lab_.tracked.Get(mute.project());
    });
  }

  grpc::Status ListCommits(Context* /*context*/, const v1::ListCommitsRequest* request,
                           v1::Commits* response) override {
    const absl::Status known = RequireProject(lab_.store, request->project());
    if (!known.ok()) return rpc::ToGrpc(known);
    return rpc::Reply(lab_.revisions.MirrorOf(request->project()).Range(*request), response);
  }

  grpc::Status UnrollSubmodules(Context* /*context*/, const v1::UnrollRequest* request,
                                v1::Unrolled* response) override {
    const auto no_deletion = lab_.LockAgainstDeletion(request->project());
    const absl::Status known = RequireProject(lab_.store, request->project());
    if (!known.ok()) return rpc::ToGrpc(known);
    Mirror& mirror = lab_.revisions.MirrorOf(request->project());
    return rpc::Reply(controller::UnrollSubmodules(request->commit(), mirror), response);
  }

  grpc::Status DiffSources(Context* /*context*/, const v1::DiffSourcesRequest* request,
                           v1::SourceDiffs* response) override {
    const absl::Status known = RequireProject(lab_.store, request->project());
    if (!known.ok()) return rpc::ToGrpc(known);
    const Mirror& mirror = lab_.revisions.MirrorOf(request->project());
    return rpc::Reply(controller::DiffSources(mirror.git(), *request), response);
  }

  grpc::Status ListAlerts(Context* context, const v1::ListAlertsRequest* request,
                          v1::ListAlertsResponse* response) override {
    return calls_.Serve(*context, OpenCalls::Length::kEndless, [&] {
      RETURN_IF_ERROR(RequireProject(lab_.store, request->project()));
      if (request->wait())
        RETURN_IF_ERROR(
            lab_.feed.WaitForDetection(request->project(), [&] { return context->IsCancelled(); }));
      ASSIGN_OR_RETURN(*response, PageOf(lab_, *request));
      return absl::OkStatus();
    });
  }

  grpc::Status GetAlert(Context* /*context*/, const v1::AlertId* request,
                        v1::Alert* response) override {
    return rpc::Reply(lab_.alerts.Get(request->id()), response);
  }

  grpc::Status Triage(Context* context, const v1::TriageRequest* request,
                      v1::ListAlertsResponse* response) override {
    return Change(*context, response,
                  [&](const std::string& actor) { return lab_.alerts.Triage(*request, actor); });
  }

  grpc::Status Lead(Context* /*context*/, const v1::LeadRequest* request,
                    v1::Leadership* response) override {
    if (request->analyzer().empty()) return rpc::ToGrpc(BadInput("a bid needs the analyzer's id"));
    *response = lab_.feed.Lead(*request);
    return grpc::Status::OK;
  }

  grpc::Status GetChanges(Context* /*context*/, const v1::Cursor* request,
                          v1::Changes* response) override {
    return rpc::Reply(lab_.feed.Since(*request), response);
  }

  grpc::Status SaveAlert(Context* /*context*/, const v1::SaveAlertRequest* request,
                         v1::Alert* response) override {
    const auto no_deletion = lab_.LockAgainstDeletion(request->alert().project());
    return rpc::Reply(lab_.alerts.Save(*request), response);
  }

  grpc::Status SaveHealth(Context* /*context*/, const v1::Health* request,
                          v1::Health* response) override {
    const auto no_deletion = lab_.LockAgainstDeletion(request->project());
    return rpc::ToGrpc(lab_.tracked.SaveHealth(*response = *request));
  }

  grpc::Status FinishPullRequest(Context* /*context*/, const v1::PendingPullRequest* request,
                                 v1::PendingPullRequest* response) override {
    // So that no run for it is being submitted meanwhile.
    const std::lock_guard alone(lab_.projects[request->project()].pull_requests);
    return rpc::ToGrpc(lab_.tracked.FinishPullRequest(*response = *request));
  }

  grpc::Status SaveCommentRequests(Context* /*context*/,
                                   const v1::SaveCommentRequestsRequest* request,
                                   v1::CommentRequests* response) override {
    const auto no_deletion = lab_.LockAgainstDeletion(request->project());
    const absl::Status allowed =
        lab_.RequireProjectAndLeader(request->project(), request->analyzer());
    if (!allowed.ok()) return rpc::ToGrpc(allowed);
    return rpc::ToGrpc(
        lab_.tracked.SaveCommentRequests(request->project(), *response = request->requests()));
  }

  grpc::Status GetOutlets(Context* /*context*/, const v1::GetTrackedRequest* request,
                          v1::Outlets* response) override {
    return rpc::Reply(lab_.tracked.OutletsOf(request->project()), response);
  }

  grpc::Status StartInvestigation(Context* context, const v1::Investigation* request,
                                  v1::Investigation* response) override {
    const absl::StatusOr<v1::Alert> alert = lab_.alerts.Get(request->alert_id());
    const auto no_deletion = lab_.LockAgainstDeletion(
        alert.ok() ? alert->project() : request->request().config().project());
    return Change(*context, response, [&](const std::string& actor) {
      return lab_.investigations.Start(*request, actor);
    });
  }

  grpc::Status GetInvestigation(Context* /*context*/, const v1::InvestigationId* request,
                                v1::Investigation* response) override {
    return rpc::Reply(lab_.investigations.Get(request->id()), response);
  }

  grpc::Status ListInvestigations(Context* /*context*/,
                                  const v1::ListInvestigationsRequest* request,
                                  v1::ListInvestigationsResponse* response) override {
    return rpc::Reply(PageOf(lab_, *request), response);
  }

  grpc::Status CancelInvestigation(Context* context, const v1::InvestigationId* request,
                                   v1::Investigation* response) override {
    const auto no_deletion = lab_.LockAgainstDeletion(
        lab_.investigations.Get(request->id()).value_or(v1::Investigation()).project());
    return Change(*context, response, [&](const std::string& actor) {
      return lab_.investigations.Cancel(request->id(), actor);
    });
  }

  grpc::Status SaveInvestigation(Context* /*context*/, const v1::SaveInvestigationRequest* request,
                                 v1::Investigation* response) override {
    const auto no_deletion = lab_.LockAgainstDeletion(request->investigation().project());
    return rpc::Reply(lab_.investigations.Save(*request), response);
  }

 private:
  template <typename Response, typename Make>
  grpc::Status Change(const Context& context, Response* response, const Make& make) {
    const absl::StatusOr<v1::Caller> caller = lab_.tokens.HolderOf(rpc::TokenOf(context));
    return caller.ok() ? rpc::Reply(make(caller->name()), response) : rpc::ToGrpc(caller.status());
  }

  LabState& lab_;
  OpenCalls& calls_;
  Watcher& watcher_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewTrackingService(LabState& lab, OpenCalls& calls,
                                                  Watcher& watcher) {
  return std::make_unique<TrackingService>(lab, calls, watcher);
}

}  // namespace perflab::controller
