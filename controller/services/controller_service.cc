#include "controller/services/controller_service.h"

#include "common/grpc_server/server.h"
#include "controller/services/paged_lists.h"
#include "controller/services/run_calls.h"
#include "controller/services/upload_calls.h"
#include "controller/store/records.h"
#include "perflab/v1/controller.grpc.pb.h"

namespace perflab::controller {
namespace {

using grpc::ServerContext;
using grpc::Status;

class ControllerService final : public v1::Controller::Service {
 public:
  ControllerService(LabState& lab, OpenCalls& calls) : lab_(lab), calls_(calls) {}

  Status GetLab(ServerContext* context, const v1::GetLabRequest* /*request*/,
                v1::Lab* response) override {
    return rpc::Reply(Describe(*context), response);
  }

  Status AnnounceAnalyzer(ServerContext* context, const v1::AnnounceAnalyzerRequest* request,
                          v1::Lab* response) override {
    const absl::Status valid = rpc::Address::Parse(request->address()).status();
    if (!valid.ok()) return rpc::ToGrpc(valid);
    {
      const std::lock_guard lock(mutex_);
      analyzer_ = request->address();
    }
    return rpc::Reply(Describe(*context), response);
  }

  Status ListMachines(ServerContext* /*context*/, const v1::ListMachinesRequest* request,
                      v1::ListMachinesResponse* response) override {
    return rpc::Reply(PageOf(lab_, *request), response);
  }

  Status ListProjects(ServerContext* /*context*/, const v1::ListProjectsRequest* request,
                      v1::ListProjectsResponse* response) override {
    return rpc::Reply(PageOf(lab_, *request), response);
  }

  Status ListRevisions(ServerContext* /*context*/, const v1::ListRevisionsRequest* request,
                       v1::ListRevisionsResponse* response) override {
    return rpc::Reply(PageOf(lab_, *request), response);
  }

  Status ListRuns(ServerContext* /*context*/, const v1::ListRunsRequest* request,
                  v1::ListRunsResponse* response) override {
    return rpc::Reply(PageOf(lab_, *request), response);
  }

  Status GetMirror(ServerContext* /*context*/, const v1::GetMirrorRequest* request,
                   v1::Mirror* response) override {
    return rpc::Reply(DescribeMirror(lab_, request->project()), response);
  }

  Status PushCommits(ServerContext* context, grpc::ServerReader<v1::PushCommitsRequest>* stream,
                     v1::Mirror* response) override {
    return Receive(*context, response,
                   [&](const std::string&) { return ReceivePush(lab_, *stream); });
  }

  Status ResolveRevision(ServerContext* /*context*/, const v1::ResolveRevisionRequest* request,
                         v1::Revision* response) override {
    return rpc::Reply(lab_.revisions.Resolve(request->project(), request->name()), response);
  }

  Status SubmitRun(ServerContext* context, const v1::RunRequest* request,
                   v1::Run* response) override {
    return rpc::Reply(Submit(lab_, *context, *request), response);
  }

  Status GetRun(ServerContext* /*context*/, const v1::RunId* request, v1::Run* response) override {
    return rpc::Reply(DescribeRun(lab_, request->id()), response);
  }

  Status WatchRun(ServerContext* context, const v1::RunId* request,
                  grpc::ServerWriter<v1::Run>* writer) override {
    return calls_.Serve(*context, OpenCalls::Length::kEndless, [&] {
      return Watch(lab_, *context, request->id(), rpc::MessageSender(*writer));
    });
  }

  Status CancelRun(ServerContext* context, const v1::RunId* request, v1::Run* response) override {
    return rpc::Reply(Cancel(lab_, *context, request->id()), response);
  }

  Status ReadLogs(ServerContext* context, const v1::ReadLogsRequest* request,
                  grpc::ServerWriter<v1::LogChunk>* writer) override {
    return calls_.Serve(*context, OpenCalls::Length::kEndless, [&] {
      return SendLogs(lab_, *context, *request, rpc::MessageSender(*writer));
    });
  }

  Status Import(ServerContext* context, grpc::ServerReader<v1::ImportRequest>* stream,
                v1::ImportResponse* response) override {
    return Receive(*context, response,
                   [&](const std::string& actor) { return ReceiveImport(lab_, *stream, actor); });
  }

  Status ReadLaunches(ServerContext* context, const v1::ReadLaunchesRequest* request,
                      grpc::ServerWriter<v1::ReadLaunchesResponse>* writer) override {
    return calls_.Serve(*context, OpenCalls::Length::kFinite,
                        [&] { return lab_.launches.Read(*request, rpc::MessageSender(*writer)); });
  }

  Status ReadFiles(ServerContext* context, const v1::RunId* request,
                   grpc::ServerWriter<v1::FilePiece>* writer) override {
    return calls_.Serve(*context, OpenCalls::Length::kFinite, [&] {
      return SendFiles(lab_, request->id(), rpc::MessageSender(*writer));
    });
  }

 private:
  template <typename Response, typename Handler>
  Status Receive(ServerContext& context, Response* response, const Handler& handler) {
    return calls_.Serve(context, OpenCalls::Length::kFinite, [&] {
      ASSIGN_OR_RETURN(const v1::Caller caller, lab_.tokens.HolderOf(rpc::TokenOf(context)));
      RETURN_IF_ERROR(lab_.store.CheckSpace());
      ASSIGN_OR_RETURN(*response, handler(caller.name()));
      return absl::OkStatus();
    });
  }

  absl::StatusOr<v1::Lab> Describe(const ServerContext& context) {
    v1::Lab lab;
    lab.set_version(PERFLAB_VERSION);
    ASSIGN_OR_RETURN(*lab.mutable_caller(), lab_.tokens.HolderOf(rpc::TokenOf(context)));
    const std::lock_guard lock(mutex_);
    lab.set_analyzer(analyzer_);
    return lab;
  }

  LabState& lab_;
  OpenCalls& calls_;
  std::mutex mutex_;
  std::string analyzer_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewControllerService(LabState& lab, OpenCalls& calls) {
  return std::make_unique<ControllerService>(lab, calls);
}

}  // namespace perflab::controller
