#include "cli/client/lab_client.h"

#include "absl/time/clock.h"
#include "cli/command_line/console.h"
#include "common/rpc/secrets.h"
#include "common/system/stop.h"

namespace perflab::cli {
namespace {

constexpr absl::Duration kLongestOutage = absl::Minutes(5);
constexpr absl::Duration kBetweenTries = absl::Milliseconds(500);
// Analyzers announce themselves more often than this.
constexpr absl::Duration kAnalyzerTimeout = absl::Seconds(8);
constexpr absl::Duration kLongestFollow = absl::Hours(24 * 365);

}  // namespace

LabClient::LabClient(v1::Connection connection)
    : connection_(std::move(connection)),
      controller_("controller", connection_.controller(), connection_.certificate_authority(),
                  connection_.token()) {}

v1::RunId RunIdOf(uint64_t id) {
  v1::RunId run;
  run.set_id(id);
  return run;
}

absl::StatusOr<v1::Run> LabClient::GetRun(uint64_t id) const {
  return controller_.Call(&ControllerStub::GetRun, RunIdOf(id));
}

absl::StatusOr<v1::Run> LabClient::CancelRun(uint64_t id) const {
  return controller_.Call(&ControllerStub::CancelRun, RunIdOf(id));
}

absl::StatusOr<v1::Alert> LabClient::GetAlert(uint64_t id) const {
  v1::AlertId request;
  request.set_id(id);
  return controller_.Call(&TrackingStub::GetAlert, request);
}

absl::StatusOr<v1::Revision> LabClient::ResolveRevision(const std::string& project,
                                                        const std::string& name) const {
  v1::ResolveRevisionRequest request;
  request.set_project(project);
  request.set_name(name);
  return controller_.Call(&ControllerStub::ResolveRevision, request);
}

absl::StatusOr<v1::Lab> LabClient::GetLab() const {
  return controller_.Call(&ControllerStub::GetLab, v1::GetLabRequest());
}

absl::StatusOr<v1::Run> LabClient::Submit(const v1::RunRequest& asked) const {
  v1::RunRequest request = asked;
  if (request.request_id().empty()) {
    ASSIGN_OR_RETURN(const std::string id, rpc::NewToken());
    request.set_request_id(id);
  }
  // A lab that was never there is reported at once.
  RETURN_IF_ERROR(GetLab().status());
  v1::Run run;
  RETURN_IF_ERROR(FollowAcrossRestarts([&](grpc::ClientContext& context) {
    return controller_.TranslateStatus(
        ControllerStub(controller_.channel()).SubmitRun(&context, request, &run));
  }));
  return run;
}

absl::StatusOr<rpc::Client> LabClient::FindAnalyzer() const {
  std::string address = connection_.analyzer();
  const absl::Time deadline = absl::Now() + kAnalyzerTimeout;
  while (address.empty()) {
    if (absl::Now() > deadline) {
      return absl::UnavailableError(
          "the lab has no analyzer; start `perflab analyzer --connection analyzer.json` with that "
          "file from the controller's data folder");
    }
    ASSIGN_OR_RETURN(const v1::Lab lab, GetLab());
    address = lab.analyzer();
    if (address.empty()) absl::SleepFor(kBetweenTries);
  }
  return rpc::Client("analyzer", address, connection_.certificate_authority(), connection_.token());
}

absl::StatusOr<v1::Tracked> LabClient::GetTracked(const std::string& project) const {
  v1::GetTrackedRequest request;
  request.set_project(project);
  return controller_.Call(&TrackingStub::GetTracked, request);
}

absl::StatusOr<std::vector<v1::Matrix>> LabClient::MatricesOf(
    const v1::Run& run, const v1::MatrixOptions& options) const {
  v1::MatrixRequest request;
  *request.mutable_options() = options;
  request.mutable_run()->set_run_id(run.id());
  std::vector<v1::Matrix> matrices;
  const int arms = run.request().arms_size();
  for (int diff = arms > 1 ? 1 : 0; diff < arms; ++diff) {
    request.mutable_run()->set_diff(diff);
    ASSIGN_OR_RETURN(matrices.emplace_back(), GetMatrix(request));
  }
  return matrices;
}

absl::Status LabClient::FollowAcrossRestarts(
    const std::function<absl::Status(grpc::ClientContext&)>& follow,
    const std::function<void()>& before_message) const {
  while (true) {
    absl::Status followed;
    {
      const std::unique_ptr<grpc::ClientContext> context = controller_.NewContext(kLongestFollow);
      const std::jthread canceller = rpc::CancelOnStop(*context);
      followed = follow(*context);
    }
    const bool lost = absl::IsUnavailable(followed) || absl::IsCancelled(followed);
    if (!lost || system::StopRequested()) return followed;
    // The controller also ends the calls of a token that it has revoked.
    absl::Status asked = GetLab().status();
    if (absl::IsUnauthenticated(asked)) return asked;
    before_message();
    Say("Lost the controller; waiting up to ", DurationText(kLongestOutage), " for it to return.");
    const absl::Time deadline = absl::Now() + kLongestOutage;
    do {
      if (system::WaitForStop(kBetweenTries) || absl::Now() > deadline) return followed;
      controller_.WaitForConnection();
      followed = GetLab().status();
    } while (absl::IsUnavailable(followed));
  }
}

}  // namespace perflab::cli
