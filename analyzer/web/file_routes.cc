#include "analyzer/web/file_routes.h"

#include <nlohmann/json.hpp>
#include "absl/strings/str_replace.h"
#include "analyzer/controller_client/controller_client.h"
#include "analyzer/report/history_svg.h"
#include "analyzer/web/query_parameters.h"
#include "analyzer/web/responses.h"
#include "common/text/escape.h"
#include "perflab/v1/analyzer.grpc.pb.h"

namespace perflab::analyzer {

absl::StatusOr<http::Response> HistoryGraph(const LabServices& services,
                                            const http::Request& request) {
  v1::HistoryRequest rpc_request;
  rpc_request.set_project(TextParameter(request, "project"));
  rpc_request.set_branch(TextParameter(request, "branch"));
  rpc_request.set_selector(TextParameter(request, "on"));
  rpc_request.add_filters(TextParameter(request, "benchmark"));
  rpc_request.add_metrics(request.query.contains("metric") ? TextParameter(request, "metric")
                                                           : "time");
  constexpr uint32_t kDefaultPoints = 300;
  ASSIGN_OR_RETURN(const uint32_t last, NumberParameter<uint32_t>(request, "last", kDefaultPoints));
  rpc_request.set_last(last);
  v1::History history;
  RETURN_IF_ERROR(services.analyzer.Read(
      &v1::Analyzer::Stub::GetHistory, rpc_request,
      *services.analyzer.NewContext(rpc::kBulkCallTimeout), [&](const v1::History& piece) {
        history.mutable_revisions()->MergeFrom(piece.revisions());
        for (const v1::Series& series : piece.series()) {
          if (series.subject().benchmark() == rpc_request.filters(0) &&
              series.subject().metric() == rpc_request.metrics(0))
            *history.add_series() = series;
        }
        return absl::OkStatus();
      }));
  if (history.series().empty())
    return NotFound(text::Quoted(rpc_request.filters(0)), " has no history of ",
                    text::Quoted(rpc_request.metrics(0)));
  return http::Response{200, HistorySvg(history), "image/svg+xml"};
}

absl::StatusOr<http::Response> RunFiles(const LabServices& services, const http::Request& request) {
  ASSIGN_OR_RETURN(const uint64_t run, NumberParameter<uint64_t>(request, "run", 0));
  v1::RunId id;
  id.set_id(run);
  const std::string wanted = request.Parameter("path");
  std::map<std::string, size_t> sizes;
  std::string bytes;
  RETURN_IF_ERROR(services.controller.Read(&ControllerStub::ReadFiles, id,
                                           *services.controller.NewContext(rpc::kBulkCallTimeout),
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
