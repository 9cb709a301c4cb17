#include "analyzer/service.h"

#include "analyzer/lab_reader.h"
#include "common/rpc/server.h"
#include "perflab/v1/analyzer.grpc.pb.h"

namespace perflab::analyzer {
namespace {

class AnalyzerService final : public v1::Analyzer::Service {
 public:
  explicit AnalyzerService(std::shared_future<rpc::Peer> controller)
      : controller_(std::move(controller)) {}

  grpc::Status GetMatrix(grpc::ServerContext* context, const v1::MatrixRequest* request,
                         grpc::ServerWriter<v1::Matrix>* writer) override {
    return rpc::ToGrpc(SendMatrix(*context, *request, *writer));
  }

 private:
  absl::Status SendMatrix(const grpc::ServerContext& context, const v1::MatrixRequest& request,
                          grpc::ServerWriter<v1::Matrix>& writer) const {
    ASSIGN_OR_RETURN(v1::Matrix piece,
                     MatrixFromLab(controller_.get().WithToken(rpc::TokenOf(context)), request));
    google::protobuf::RepeatedPtrField<v1::Row> rows;
    rows.Swap(piece.mutable_rows());
    size_t bytes = rpc::kChunkBytes;
    for (v1::Row& row : rows) {
      if (bytes >= rpc::kChunkBytes) {
        RETURN_IF_ERROR(rpc::Delivered(writer.Write(std::exchange(piece, {}))));
        bytes = 0;
      }
      bytes += row.ByteSizeLong();
      *piece.add_rows() = std::move(row);
    }
    return rpc::Delivered(writer.Write(piece));
  }

  std::shared_future<rpc::Peer> controller_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewAnalyzerService(std::shared_future<rpc::Peer> controller) {
  return std::make_unique<AnalyzerService>(std::move(controller));
}

}  // namespace perflab::analyzer
