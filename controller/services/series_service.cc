#include "controller/services/series_service.h"

#include <functional>

#include "common/grpc_server/chunked_reply.h"
#include "common/grpc_server/server.h"
#include "controller/series/backlog.h"
#include "controller/series/point_reader.h"
#include "controller/series/series_list.h"
#include "perflab/v1/series.grpc.pb.h"

namespace perflab::controller {
namespace {

class SeriesService final : public v1::SeriesStore::Service {
 public:
  using Context = grpc::ServerContext;

  SeriesService(LabState& lab, OpenCalls& calls) : lab_(lab), calls_(calls) {}

  grpc::Status ListSeries(Context* context, const v1::ListSeriesRequest* request,
                          grpc::ServerWriter<v1::SeriesList>* writer) override {
    return calls_.Serve(*context, OpenCalls::Length::kFinite, [&] {
      const std::string& project = request->project();
      const SubjectLookup subject_of =
          std::bind_front(&LaunchStore::SubjectOf, &lab_.launches, project);
      return rpc::SendInChunks(
          controller::ListSeries(lab_.store, lab_.machines, project, subject_of),
          &v1::SeriesList::mutable_subjects, *writer);
    });
  }

  grpc::Status ListMeasured(Context* context, const v1::ListRevisionsRequest* request,
                            grpc::ServerWriter<v1::ListRevisionsResponse>* writer) override {
    return calls_.Serve(*context, OpenCalls::Length::kFinite, [&] {
      ASSIGN_OR_RETURN(auto all, lab_.revisions.History(request->project(), request->branch()));
      ASSIGN_OR_RETURN(all, MeasuredAmong(lab_.store, request->project(), std::move(all)));
      v1::ListRevisionsResponse list;
      for (v1::Revision& revision : all) *list.add_revisions() = std::move(revision);
      return rpc::SendInChunks<v1::ListRevisionsResponse>(
          std::move(list), &v1::ListRevisionsResponse::mutable_revisions, *writer);
    });
  }

  grpc::Status ReadPoints(Context* context, const v1::ReadPointsRequest* request,
                          grpc::ServerWriter<v1::ReadPointsResponse>* writer) override {
    return calls_.Serve(*context, OpenCalls::Length::kFinite, [&] {
      return controller::ReadPoints(lab_.store, *request, rpc::MessageSender(*writer));
    });
  }

  grpc::Status GetBacklog(Context* /*context*/, const v1::ListSeriesRequest* request,
                          v1::Backlog* response) override {
    return rpc::Reply(BacklogOf(lab_.store, request->project()), response);
  }

  grpc::Status FinishBacklog(Context* /*context*/, const v1::FinishBacklogRequest* request,
                             v1::DetectionProgress* response) override {
    const auto no_deletion = lab_.LockAgainstDeletion(request->project());
    absl::Status finished = lab_.RequireProjectAndLeader(request->project(), request->analyzer());
    if (finished.ok())
      finished = controller::FinishBacklog(lab_.store, request->project(), request->done());
    *response = request->done().progress();
    return rpc::ToGrpc(finished);
  }

 private:
  LabState& lab_;
  OpenCalls& calls_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewSeriesService(LabState& lab, OpenCalls& calls) {
  return std::make_unique<SeriesService>(lab, calls);
}

}  // namespace perflab::controller
