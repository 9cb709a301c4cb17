#include "analyzer/web/documents.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "analyzer/lab_reader.h"
#include "analyzer/report/graph.h"
#include "analyzer/tracker/lab.h"
#include "analyzer/web/heat_map.h"
#include "analyzer/web/replies.h"
#include "common/config/settings.h"
#include "common/results/pieces.h"
#include "common/text/escape.h"
#include "perflab/v1/analyzer.grpc.pb.h"

namespace perflab::analyzer {
namespace {

std::string TextIn(const http::Request& request, const std::string& name) {
  return text::ValidUtf8(request.Parameter(name));
}

template <typename Number>
absl::StatusOr<Number> NumberIn(const http::Request& request, const std::string& name,
                                Number usual) {
  const std::string written = request.Parameter(name);
  if (written.empty() || absl::SimpleAtoi(written, &usual)) return usual;
  return BadInput(name, ": ", text::Quoted(written), " is not a whole number");
}

absl::StatusOr<v1::MatrixRequest> MatrixRequestOf(const http::Request& request) {
  v1::MatrixRequest asked;
  if (request.query.contains("run")) {
    ASSIGN_OR_RETURN(const uint64_t run, NumberIn<uint64_t>(request, "run", 0));
    ASSIGN_OR_RETURN(const uint32_t arm, NumberIn<uint32_t>(request, "arm", 1));
    asked.mutable_run()->set_run_id(run);
    asked.mutable_run()->set_diff(arm);
  } else {
    v1::StoredArms& stored = *asked.mutable_stored();
    stored.set_project(TextIn(request, "project"));
    stored.mutable_base()->mutable_revision()->set_name(TextIn(request, "base"));
    stored.mutable_diff()->mutable_revision()->set_name(TextIn(request, "diff"));
  }
  v1::MatrixOptions& options = *asked.mutable_options();
  for (const std::string& glob : request.Parameters("filter"))
    options.add_filters(text::ValidUtf8(glob));
  options.set_selector(TextIn(request, "on"));
  if (const std::string size = request.Parameter("threshold"); !size.empty()) {
    ASSIGN_OR_RETURN(*options.mutable_threshold(), At("threshold", config::ParseThreshold(size)));
  }
  if (const std::string size = request.Parameter("noise"); !size.empty()) {
    ASSIGN_OR_RETURN(*options.mutable_noise(), At("noise", config::ParseThreshold(size)));
  }
  options.set_distributions(request.path != "/matrix.json");
  return asked;
}

absl::StatusOr<v1::Matrix> MatrixFor(const Services& services, const v1::MatrixRequest& asked) {
  if (!asked.has_stored()) return MatrixFromLab(services.controller, asked);
  // Only the analyzer's service has the history.
  v1::Matrix matrix;
  RETURN_IF_ERROR(services.analyzer.Read(&v1::Analyzer::Stub::GetMatrix, asked,
                                         *services.analyzer.NewContext(rpc::kBulkCall),
                                         [&](v1::Matrix& piece) {
                                           results::AddPiece(piece, matrix);
                                           return absl::OkStatus();
                                         }));
  return matrix;
}

}  // namespace

absl::StatusOr<http::Response> MatrixDocument(const Services& services,
                                              const http::Request& request) {
  ASSIGN_OR_RETURN(const v1::MatrixRequest asked, MatrixRequestOf(request));
  ASSIGN_OR_RETURN(const v1::Matrix matrix, MatrixFor(services, asked));
  if (request.path == "/matrix.json")
    return http::Response{200, HeatMapOf(matrix).dump(), kJsonType};
  if (request.path == "/matrix.md") return http::Response{200, MarkdownOf(matrix)};
  return Attachment(CsvOf(matrix), "text/csv; charset=utf-8", "matrix.csv");
}

absl::StatusOr<http::Response> HistoryGraph(const Services& services,
                                            const http::Request& request) {
  v1::HistoryRequest asked;
  asked.set_project(TextIn(request, "project"));
  asked.set_branch(TextIn(request, "branch"));
  asked.set_selector(TextIn(request, "on"));
  asked.add_filters(TextIn(request, "benchmark"));
  asked.add_metrics(request.query.contains("metric") ? TextIn(request, "metric") : "time");
  ASSIGN_OR_RETURN(const uint32_t last, NumberIn<uint32_t>(request, "last", 300));
  asked.set_last(last);
  v1::History history;
  RETURN_IF_ERROR(services.analyzer.Read(
      &v1::Analyzer::Stub::GetHistory, asked, *services.analyzer.NewContext(rpc::kBulkCall),
      [&](const v1::History& piece) {
        history.mutable_revisions()->MergeFrom(piece.revisions());
        for (const v1::Series& series : piece.series()) {
          if (series.subject().benchmark() == asked.filters(0) &&
              series.subject().metric() == asked.metrics(0))
            *history.add_series() = series;
        }
        return absl::OkStatus();
      }));
  if (history.series().empty())
    return NotFound(text::Quoted(asked.filters(0)), " has no history of ",
                    text::Quoted(asked.metrics(0)));
  return http::Response{200, GraphOf(history), "image/svg+xml"};
}

absl::StatusOr<http::Response> RunFiles(const Services& services, const http::Request& request) {
  ASSIGN_OR_RETURN(const uint64_t run, NumberIn<uint64_t>(request, "run", 0));
  v1::RunId id;
  id.set_id(run);
  const std::string wanted = request.Parameter("path");
  std::map<std::string, size_t> sizes;
  std::string bytes;
  RETURN_IF_ERROR(services.controller.Read(&ControllerStub::ReadFiles, id,
                                           *services.controller.NewContext(rpc::kBulkCall),
                                           [&](const v1::FilePiece& piece) {
                                             sizes[piece.path()] += piece.data().size();
                                             if (piece.path() == wanted) bytes += piece.data();
                                             return absl::OkStatus();
                                           }));
  if (wanted.empty()) return http::Response{200, nlohmann::json(sizes).dump(), kJsonType};
  if (!sizes.contains(wanted)) return NotFound("run ", run, " has no file ", text::Quoted(wanted));
  return Attachment(std::move(bytes), "application/octet-stream",
                    absl::StrReplaceAll(wanted, {{"/", "-"}}));
}

}  // namespace perflab::analyzer
