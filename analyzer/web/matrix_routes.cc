#include "analyzer/web/matrix_routes.h"

#include "analyzer/controller_client/controller_client.h"
#include "analyzer/controller_client/matrix_reader.h"
#include "analyzer/html/heat_map.h"
#include "analyzer/html/matrix_downloads.h"
#include "analyzer/matrix/options.h"
#include "analyzer/web/query_parameters.h"
#include "analyzer/web/responses.h"
#include "common/protocol/json.h"
#include "config/settings.h"
#include "model/stream_merge.h"
#include "perflab/v1/analyzer.grpc.pb.h"

namespace perflab::analyzer {
namespace {

// A run is judged as it was asked to be, until the query says otherwise.
absl::Status SelectRun(const LabServices& services, const http::Request& request,
                       v1::MatrixRequest& rpc_request) {
  v1::RunId id;
  ASSIGN_OR_RETURN(const uint64_t number, NumberParameter<uint64_t>(request, "run", 0));
  id.set_id(number);
  ASSIGN_OR_RETURN(const v1::Run run, services.controller.Call(&ControllerStub::GetRun, id));
  ASSIGN_OR_RETURN(const uint32_t arm, NumberParameter<uint32_t>(
                                           request, "arm", run.request().arms_size() > 1 ? 1 : 0));
  rpc_request.mutable_run()->set_run_id(number);
  rpc_request.mutable_run()->set_diff(arm);
  v1::MatrixOptions& options = *rpc_request.mutable_options();
  options = OptionsOf(run.request().criteria());
  options.clear_metrics();
  for (v1::Rule& rule : *options.mutable_rules()) {
    if (!request.Parameter("threshold").empty()) rule.clear_threshold();
    if (!request.Parameter("noise").empty()) rule.clear_noise();
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::MatrixRequest> MatrixRequestOf(const LabServices& services,
                                                  const http::Request& request) {
  v1::MatrixRequest rpc_request;
  if (request.query.contains("run")) {
    RETURN_IF_ERROR(SelectRun(services, request, rpc_request));
  } else if (request.query.contains("alert")) {
    ASSIGN_OR_RETURN(const uint64_t alert, NumberParameter<uint64_t>(request, "alert", 0));
    rpc_request.set_alert_id(alert);
  } else {
    v1::StoredArms& stored = *rpc_request.mutable_stored();
    stored.set_project(TextParameter(request, "project"));
    stored.mutable_base()->mutable_revision()->set_name(TextParameter(request, "base"));
    stored.mutable_diff()->mutable_revision()->set_name(TextParameter(request, "diff"));
  }
  v1::MatrixOptions& options = *rpc_request.mutable_options();
  for (const std::string& glob : request.Parameters("filter"))
    options.add_filters(text::ValidUtf8(glob));
  options.set_selector(TextParameter(request, "on"));
  if (const std::string size = request.Parameter("threshold"); !size.empty()) {
    ASSIGN_OR_RETURN(*options.mutable_threshold(),
                     WithContext("threshold", config::ParseThreshold(size)));
  }
  if (const std::string size = request.Parameter("noise"); !size.empty()) {
    ASSIGN_OR_RETURN(*options.mutable_noise(), WithContext("noise", config::ParseThreshold(size)));
  }
  return rpc_request;
}

absl::StatusOr<v1::Matrix> MatrixFor(const LabServices& services,
                                     const v1::MatrixRequest& rpc_request) {
  if (rpc_request.has_run()) return MatrixFromLab(services.controller, rpc_request);
  // Only the analyzer's service has the history.
  v1::Matrix matrix;
  RETURN_IF_ERROR(services.analyzer.Read(&v1::Analyzer::Stub::GetMatrix, rpc_request,
                                         *services.analyzer.NewContext(rpc::kBulkCallTimeout),
                                         [&](v1::Matrix& piece) {
                                           model::MergeStreamed(piece, matrix);
                                           return absl::OkStatus();
                                         }));
  return matrix;
}

// With the one cell that the request names.
std::optional<v1::Row> RequestedRow(const v1::Matrix& matrix, const http::Request& request) {
  const std::string benchmark = TextParameter(request, "benchmark");
  for (const v1::Row& row : matrix.rows()) {
    const v1::Subject& subject = row.subject();
    if (subject.benchmark() != benchmark || subject.metric() != TextParameter(request, "metric") ||
        subject.unit() != TextParameter(request, "unit"))
      continue;
    for (const v1::Cell& cell : row.cells()) {
      const v1::Platform& platform = matrix.platforms(static_cast<int>(cell.platform()));
      if (platform.machine() != TextParameter(request, "machine") ||
          platform.configuration() != TextParameter(request, "configuration"))
        continue;
      v1::Row found = row;
      found.clear_cells();
      *found.add_cells() = cell;
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<http::Response> MatrixDocument(const LabServices& services,
                                              const http::Request& request) {
  ASSIGN_OR_RETURN(v1::MatrixRequest rpc_request, MatrixRequestOf(services, request));
  const bool for_page = request.path == "/matrix.json";
  const bool with_csv = request.query.contains("csv");
  rpc_request.mutable_options()->set_modality(!for_page || with_csv);
  ASSIGN_OR_RETURN(const v1::Matrix matrix, MatrixFor(services, rpc_request));
  if (request.path == "/matrix.md") return http::Response{200, MarkdownOf(matrix)};
  if (!for_page) return Attachment(CsvOf(matrix), "text/csv; charset=utf-8", "matrix.csv");
  nlohmann::json map = HeatMapOf(matrix);
  if (with_csv) map["csv"] = CsvOf(matrix);
  return http::Response{200, map.dump(), kJsonType};
}

absl::StatusOr<http::Response> CellDocument(const LabServices& services,
                                            const http::Request& request) {
  ASSIGN_OR_RETURN(v1::MatrixRequest rpc_request, MatrixRequestOf(services, request));
  // A verdict may rest on how the other benchmarks moved, so it comes from the whole matrix.
  ASSIGN_OR_RETURN(const v1::Matrix whole, MatrixFor(services, rpc_request));
  std::optional<v1::Row> row = RequestedRow(whole, request);
  if (!row) return NotFound("the matrix has no such cell");
  v1::Cell& cell = *row->mutable_cells(0);

  // Distributions cost too much to make for every cell.
  v1::MatrixOptions& options = *rpc_request.mutable_options();
  options.set_distributions(true);
  options.clear_filters();
  for (const std::string& name :
       {row->subject().benchmark(), cell.own_subject().benchmark(), cell.diff_benchmark()}) {
    if (name.empty()) continue;
    options.add_filters(name);
    // A name that several suites have comes after its suite's.
    if (const size_t colon = name.find(": "); colon != std::string::npos)
      options.add_filters(name.substr(colon + 2));
  }
  ASSIGN_OR_RETURN(const v1::Matrix narrow, MatrixFor(services, rpc_request));
  if (const std::optional<v1::Row> detailed = RequestedRow(narrow, request)) {
    const v1::Cell& own = detailed->cells(0);
    if (own.has_base_distribution()) *cell.mutable_base_distribution() = own.base_distribution();
    if (own.has_diff_distribution()) *cell.mutable_diff_distribution() = own.diff_distribution();
  }
  return http::Response{200, rpc::ToApiJson(*row), kJsonType};
}

}  // namespace perflab::analyzer
