#pragma once

#include "common/grpc_client/client.h"
#include "common/status/status.h"
#include "model/stream_merge.h"
#include "perflab/v1/admin.grpc.pb.h"
#include "perflab/v1/analyzer.grpc.pb.h"
#include "perflab/v1/controller.grpc.pb.h"
#include "perflab/v1/tracking.grpc.pb.h"

namespace perflab::cli {

using ControllerStub = v1::Controller::Stub;
using AdminStub = v1::Admin::Stub;
using AnalyzerStub = v1::Analyzer::Stub;
using TrackingStub = v1::Tracking::Stub;

// For calls that go through the whole store, such as a backup.
constexpr absl::Duration kWholeStoreTimeout = absl::Hours(24);

// A lab, as a client command sees it.
class LabClient {
 public:
  explicit LabClient(v1::Connection connection);

  const rpc::Client& controller() const { return controller_; }

  // The lab's pages, if the connection file names them.
  const std::string& web() const { return connection_.web(); }

  absl::StatusOr<v1::Run> GetRun(uint64_t id) const;
  absl::StatusOr<v1::Run> CancelRun(uint64_t id) const;
  absl::StatusOr<v1::Alert> GetAlert(uint64_t id) const;
  absl::StatusOr<v1::Revision> ResolveRevision(const std::string& project,
                                               const std::string& name) const;

  // Asks again if the answer is lost, which cannot make a second run.
  absl::StatusOr<v1::Run> Submit(const v1::RunRequest& asked) const;

  absl::StatusOr<v1::Tracked> GetTracked(const std::string& project) const;

  absl::StatusOr<rpc::Client> FindAnalyzer() const;

  // Merges what an analyzer sends in pieces.
  template <typename Request, typename Response>
  absl::StatusOr<Response> ReadFromAnalyzer(
      std::unique_ptr<grpc::ClientReader<Response>> (AnalyzerStub::*method)(grpc::ClientContext*,
                                                                            const Request&),
      const Request& request) const {
    ASSIGN_OR_RETURN(const rpc::Client analyzer, FindAnalyzer());
    Response whole;
    RETURN_IF_ERROR(analyzer.Read(method, request, *analyzer.NewContext(rpc::kBulkCallTimeout),
                                  [&](Response& piece) {
                                    model::MergeStreamed(piece, whole);
                                    return absl::OkStatus();
                                  }));
    return whole;
  }

  absl::StatusOr<v1::Matrix> GetMatrix(const v1::MatrixRequest& request) const {
    return ReadFromAnalyzer(&AnalyzerStub::GetMatrix, request);
  }

  // One for each arm after the base, or one without a base if that is the only arm.
  absl::StatusOr<std::vector<v1::Matrix>> MatricesOf(const v1::Run& run,
                                                     const v1::MatrixOptions& options) const;

  // Calls `follow`, which reads a stream, again whenever the controller was lost, as in a restart.
  // A stop request cancels it.
  absl::Status FollowAcrossRestarts(
      const std::function<absl::Status(grpc::ClientContext&)>& follow,
      const std::function<void()>& before_message = [] {}) const;

 private:
  absl::StatusOr<v1::Lab> GetLab() const;

  v1::Connection connection_;
  rpc::Client controller_;
};

v1::RunId RunIdOf(uint64_t id);

}  // namespace perflab::cli
