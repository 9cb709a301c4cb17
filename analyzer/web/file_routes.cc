#include "analyzer/web/file_routes.h"

#include <nlohmann/json.hpp>
#include "absl/strings/str_replace.h"
#include "analyzer/report/history_svg.h"
#include "analyzer/controller_client/controller_client.h"
#include "analyzer/web/query_parameters.h"
#include "analyzer/web/responses.h"
#include "common/text/escape.h"
#include "perflab/v1/analyzer.grpc.pb.h"

namespace perflab::analyzer {

absl::StatusOr<http::Response> HistoryGraph(const LabServices& services,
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
      &v1::Analyzer::Stub::GetHistory, asked, *services.analyzer.NewContext(rpc::kBulkCallTimeout),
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
  return http::Response{200, HistorySvg(history), "image/svg+xml"};
}

absl::StatusOr<http::Response> RunFiles(const LabServices& services, const http::Request& request) {
  ASSIGN_OR_RETURN(const uint64_t run, NumberIn<uint64_t>(request, "run", 0));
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
