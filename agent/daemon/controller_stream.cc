#include "agent/daemon/controller_stream.h"

#include <mutex>
#include <random>
#include <thread>

#include "common/protocol/time.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/system/stop.h"
#include "perflab/v1/agent.grpc.pb.h"

namespace perflab::agent {
namespace {

using Stream = grpc::ClientReaderWriter<v1::AgentMessage, v1::ControllerMessage>;

bool WriteEntry(Stream& stream, const v1::SpoolEntry& entry) {
  v1::AgentMessage message;
  for (size_t at = 0; at < entry.collected().size(); at += rpc::kChunkBytes) {
    message.mutable_chunk()->set_data(entry.collected().substr(at, rpc::kChunkBytes));
    if (!stream.Write(message)) return false;
  }
  *message.mutable_report() = entry.report();
  return stream.Write(message);
}

void SendReports(Stream& stream, std::mutex& writing, Outbox& outbox,
                 absl::Duration heartbeat_interval) {
  v1::AgentMessage heartbeat;
  heartbeat.mutable_heartbeat();
  while (true) {
    const auto entry = outbox.NextToSend(absl::ToChronoMilliseconds(heartbeat_interval));
    if (!outbox.connected()) return;
    const std::lock_guard lock(writing);
    if (!(entry != nullptr ? WriteEntry(stream, *entry) : stream.Write(heartbeat))) return;
  }
}

// Holds one stream until it breaks, and says why it did.
absl::Status RunStream(const rpc::Client& controller, const v1::Hello& hello, Inbox& inbox,
                      Outbox& outbox, bool& welcomed) {
  const auto context = controller.NewContext(absl::InfiniteDuration());
  const std::jthread canceller = rpc::CancelOnStop(*context);
  v1::Agents::Stub stub(controller.channel());
  const std::unique_ptr<Stream> stream = stub.Work(context.get());

  v1::AgentMessage opening;
  *opening.mutable_hello() = hello;
  inbox.AddLeaseTo(*opening.mutable_hello());
  v1::ControllerMessage message;
  welcomed = stream->Write(opening) && stream->Read(&message) && message.has_welcome();
  if (welcomed) {
    system::Log("connected as ", message.welcome().name());
    outbox.SetConnected(true);
    std::mutex writing;
    inbox.loads().Open([&](const v1::AgentMessage& load) {
      const std::lock_guard lock(writing);
      stream->Write(load);
    });
    const std::jthread sender(SendReports, std::ref(*stream), std::ref(writing), std::ref(outbox),
                              results::FromProto(message.welcome().heartbeat_interval()));
    while (stream->Read(&message)) {
      if (message.has_stage()) inbox.Offer(std::move(*message.mutable_stage()));
      if (message.has_ack()) outbox.Acknowledge(message.ack());
      if (message.has_release()) inbox.Release(message.release());
      if (message.has_load_order()) inbox.Offer(std::move(*message.mutable_load_order()));
      if (message.has_load_result())
        inbox.loads().Deliver(std::move(*message.mutable_load_result()));
    }
    inbox.loads().Close();
    outbox.SetConnected(false);
  }
  return controller.TranslateStatus(stream->Finish());
}

}  // namespace

absl::Status KeepConnected(const rpc::Client& controller, const v1::Hello& hello, Inbox& inbox,
                           Outbox& outbox) {
  // So that a lab's agents do not all come back in the same instant.
  std::mt19937 random(std::random_device{}());
  std::uniform_real_distribution<double> pause_seconds(0.2, 1.0);
  bool told = false;
  double patience = 1;
  do {
    bool welcomed = false;
    controller.WaitForConnection();
    absl::Status ended = RunStream(controller, hello, inbox, outbox, welcomed);
    if (system::WaitForStop(absl::ZeroDuration())) break;
    if (absl::IsUnauthenticated(ended) || absl::IsPermissionDenied(ended) ||
        absl::IsAborted(ended) || (absl::IsInvalidArgument(ended) && !welcomed)) {
      return ended;
    }
    if (welcomed || !told) system::Log("disconnected, and will keep trying: ", ended.message());
    told = true;
    // A controller whose disk is full gains nothing from being asked at once.
    patience = absl::IsResourceExhausted(ended) ? 5 : 1;
  } while (!system::WaitForStop(absl::Seconds(patience * pause_seconds(random))));
  return absl::OkStatus();
}

absl::Status DownloadFromController(const rpc::Client& controller, const v1::FetchSourceRequest& request,
                      const std::filesystem::path& to) {
  ASSIGN_OR_RETURN(const system::Descriptor file, system::CreateLog(to));
  const auto context = controller.NewContext(rpc::kBulkCallTimeout);
  const std::jthread canceller = rpc::CancelOnStop(*context);
  return controller.Read(&v1::Agents::Stub::FetchSource, request, *context,
                         [&](const v1::Chunk& chunk) {
                           if (file.WriteAll(chunk.data())) return absl::OkStatus();
                           return Failure("cannot write ", to.string(), ": ", system::ErrnoText());
                         });
}

}  // namespace perflab::agent
