#include "analyzer/service.h"

#include <future>

#include "analyzer/controller_client/history_reader.h"
#include "analyzer/controller_client/matrix_reader.h"
#include "analyzer/outlets/pull_requests.h"
#include "analyzer/report/investigation_report.h"
#include "analyzer/tracker/tracker.h"
#include "common/grpc_server/chunked_reply.h"
#include "common/grpc_server/server.h"
#include "common/rpc/secrets.h"
#include "perflab/v1/analyzer.grpc.pb.h"

namespace perflab::analyzer {
namespace {

class AnalyzerService final : public analyzer::Service, public v1::Analyzer::Service {
 public:
  using Context = grpc::ServerContext;

  ~AnalyzerService() override { Stop(); }

  grpc::Service* grpc_service() override { return this; }

  absl::Status Connect(const rpc::Client& controller, const PublicSite& site) override {
    const absl::StatusOr<std::string> id = rpc::NewToken();
    web_url_ = site.url;
    connected_.set_value(std::make_unique<HistoryReader>(
        ControllerClient(controller, id.value_or(""), stop_.get_token()), site));
    return id.status();
  }

  void StartTracking(const std::string& authority) override {
    tracker_.emplace(history_reader(), rpc::Digest(authority));
  }

  void Stop() override {
    stop_.request_stop();
    tracker_.reset();
  }

  grpc::Status GetMatrix(Context* context, const v1::MatrixRequest* request,
                         grpc::ServerWriter<v1::Matrix>* writer) override {
    absl::StatusOr<v1::Matrix> matrix =
        MatrixFromLab(AsCaller(*context), *request, &history_reader());
    if (matrix.ok()) matrix->set_web_url(web_url_);
    return rpc::ToGrpc(rpc::SendInChunks(std::move(matrix), &v1::Matrix::mutable_rows, *writer));
  }

  grpc::Status GetHistory(Context* /*context*/, const v1::HistoryRequest* request,
                          grpc::ServerWriter<v1::History>* writer) override {
    absl::StatusOr<v1::History> series = history_reader().History(*request);
    if (!series.ok()) return rpc::ToGrpc(series.status());
    v1::History revisions;
    revisions.mutable_revisions()->Swap(series->mutable_revisions());
    absl::Status sent = rpc::SendInChunks<v1::History>(std::move(revisions),
                                                       &v1::History::mutable_revisions, *writer);
    if (sent.ok())
      sent = rpc::SendInChunks(std::move(series), &v1::History::mutable_series, *writer);
    return rpc::ToGrpc(sent);
  }

  grpc::Status GetCatalog(Context* /*context*/, const v1::CatalogRequest* request,
                          grpc::ServerWriter<v1::Catalog>* writer) override {
    return rpc::ToGrpc(rpc::SendInChunks(history_reader().Catalog(*request),
                                         &v1::Catalog::mutable_subjects, *writer));
  }

  grpc::Status GetTrend(Context* /*context*/, const v1::TrendRequest* request,
                        v1::Trend* response) override {
    return rpc::Reply(history_reader().Trend(request->project()), response);
  }

  grpc::Status GetReport(Context* /*context*/, const v1::ReportRequest* request,
                         v1::AlertReport* response) override {
    output::Style style = output::Style::kMarkdown;
    if (request->style() == v1::ReportRequest::STYLE_PLAIN) style = output::Style::kPlain;
    if (request->style() == v1::ReportRequest::STYLE_HTML) style = output::Style::kHtml;
    if (request->investigation_id() != 0) {
      const auto investigation =
          history_reader().controller().Investigation(request->investigation_id());
      if (!investigation.ok()) return rpc::ToGrpc(investigation.status());
      *response = ReportOf(*investigation, style);
      return grpc::Status::OK;
    }
    const absl::StatusOr<v1::Alert> alert = history_reader().controller().Alert(request->id());
    if (!alert.ok()) return rpc::ToGrpc(alert.status());
    return rpc::Reply(history_reader().Report(*alert, style), response);
  }

  grpc::Status SubmitPullRequest(Context* context, const v1::SubmitPullRequestRequest* request,
                                 v1::Run* response) override {
    return rpc::Reply(
        analyzer::SubmitPullRequest(history_reader().controller(), AsCaller(*context), *request),
        response);
  }

 private:
  HistoryReader& history_reader() const { return *history_reader_.get(); }
  rpc::Client AsCaller(const Context& context) const {
    return history_reader().controller().connection().WithToken(rpc::TokenOf(context));
  }

  std::stop_source stop_;
  std::string web_url_;
  std::promise<std::unique_ptr<HistoryReader>> connected_;
  std::shared_future<std::unique_ptr<HistoryReader>> history_reader_ = connected_.get_future();
  std::optional<Tracker> tracker_;
};

}  // namespace

std::unique_ptr<Service> Service::Create() { return std::make_unique<AnalyzerService>(); }

}  // namespace perflab::analyzer
