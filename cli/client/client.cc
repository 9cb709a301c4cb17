#include "cli/client/client.h"

#include "absl/time/clock.h"
#include "cli/command_line/console.h"
#include "cli/project/project_file.h"
#include "config/validate.h"
#include "common/rpc/connection.h"
#include "common/rpc/secrets.h"
#include "common/system/stop.h"

namespace perflab::cli {
namespace {

constexpr absl::Duration kLongestOutage = absl::Minutes(5);
constexpr absl::Duration kBetweenTries = absl::Milliseconds(500);
// Analyzers announce themselves more often than this.
constexpr absl::Duration kAnalyzerPatience = absl::Seconds(8);
constexpr absl::Duration kLongestFollow = absl::Hours(24 * 365);

}  // namespace

Client::Client(v1::Connection connection)
    : connection_(std::move(connection)),
      controller_("controller", connection_.controller(), connection_.certificate_authority(),
                  connection_.token()) {}

v1::RunId RunIdOf(uint64_t id) {
  v1::RunId run;
  run.set_id(id);
  return run;
}

absl::StatusOr<v1::Run> Client::GetRun(uint64_t id) const {
  return controller_.Call(&ControllerStub::GetRun, RunIdOf(id));
}

absl::StatusOr<v1::Run> Client::Submit(const v1::RunRequest& asked) const {
  v1::RunRequest request = asked;
  if (request.request_id().empty()) {
    ASSIGN_OR_RETURN(const std::string id, rpc::NewToken());
    request.set_request_id(id);
  }
  // A lab that was never there is reported at once.
  RETURN_IF_ERROR(controller_.Call(&ControllerStub::GetLab, v1::GetLabRequest()).status());
  v1::Run run;
  RETURN_IF_ERROR(KeepFollowing([&](grpc::ClientContext& context) {
    return controller_.TranslateStatus(
        ControllerStub(controller_.channel()).SubmitRun(&context, request, &run));
  }));
  return run;
}

absl::StatusOr<rpc::Client> Client::FindAnalyzer() const {
  std::string address = connection_.analyzer();
  const absl::Time deadline = absl::Now() + kAnalyzerPatience;
  while (address.empty()) {
    if (absl::Now() > deadline) {
      return absl::UnavailableError(
          "the lab has no analyzer; start `perflab analyzer --connection analyzer.json` with that "
          "file from the controller's data folder");
    }
    ASSIGN_OR_RETURN(const v1::Lab lab,
                     controller_.Call(&ControllerStub::GetLab, v1::GetLabRequest()));
    address = lab.analyzer();
    if (address.empty()) absl::SleepFor(kBetweenTries);
  }
  return rpc::Client("analyzer", address, connection_.certificate_authority(), connection_.token());
}

absl::StatusOr<v1::Tracked> Client::GetTracked(const std::string& project) const {
  v1::GetTrackedRequest request;
  request.set_project(project);
  return controller_.Call(&TrackingStub::GetTracked, request);
}

absl::StatusOr<std::vector<v1::Matrix>> Client::MatricesOf(const v1::Run& run,
                                                           const v1::MatrixOptions& options) const {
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

absl::Status Client::KeepFollowing(const std::function<absl::Status(grpc::ClientContext&)>& follow,
                                   const std::function<void()>& before_saying) const {
  while (true) {
    absl::Status followed;
    {
      const std::unique_ptr<grpc::ClientContext> context = controller_.NewContext(kLongestFollow);
      const std::jthread canceller = rpc::CancelOnStop(*context);
      followed = follow(*context);
    }
    const bool lost = absl::IsUnavailable(followed) || absl::IsCancelled(followed);
    if (!lost || system::WaitForStop(absl::ZeroDuration())) return followed;
    // The controller also ends the calls of a token that it has revoked.
    absl::Status asked = controller_.Call(&ControllerStub::GetLab, v1::GetLabRequest()).status();
    if (absl::IsUnauthenticated(asked)) return asked;
    before_saying();
    Say("Lost the controller; waiting up to ", DurationText(kLongestOutage), " for it to return.");
    const absl::Time deadline = absl::Now() + kLongestOutage;
    do {
      if (system::WaitForStop(kBetweenTries) || absl::Now() > deadline) return followed;
      controller_.WaitForConnection();
      followed = controller_.Call(&ControllerStub::GetLab, v1::GetLabRequest()).status();
    } while (absl::IsUnavailable(followed));
  }
}

absl::StatusOr<Client> ConnectionFlag::Connect() const {
  rpc::SilenceLibraryLogs();
  ASSIGN_OR_RETURN(v1::Connection connection, rpc::FindConnection(file_));
  return Client(std::move(connection));
}

absl::StatusOr<v1::ProjectConfig> ConnectionFlag::LoadConfig(const std::string& file,
                                                             const std::string& project) const {
  if (project.empty()) {
    ASSIGN_OR_RETURN(v1::ProjectConfig config, LoadProject(file));
    RETURN_IF_ERROR(WithContext(file.empty() ? kProjectFile : file, config::RequireSuite(config)));
    return config;
  }
  if (!file.empty()) return BadInput("give --config or --project, not both");
  ASSIGN_OR_RETURN(const Client lab, Connect());
  ASSIGN_OR_RETURN(const v1::Tracked tracked, lab.GetTracked(project));
  if (!tracked.config().suites().empty()) return tracked.config();
  return NotFound("the lab has no suites for ", text::Quoted(project),
                  "; store them with `perflab project configure`, or give --config");
}

}  // namespace perflab::cli
