#include "agent/daemon/controller_stream.h"

#include <mutex>
#include <random>
#include <thread>

#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/rpc/chunk_size.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/system/stop.h"
#include "perflab/v1/agent.grpc.pb.h"

namespace perflab::agent {
namespace {

using Stream = grpc::ClientReaderWriter<v1::AgentMessage, v1::ControllerMessage>;

constexpr absl::Duration kDownloadRetryPause = absl::Milliseconds(250);
// A controller whose disk is full gains nothing from being asked again at once.
constexpr double kPauseFactorWhenFull = 5;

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
    const bool written = entry != nullptr ? WriteEntry(stream, *entry) : stream.Write(heartbeat);
    if (!written) return;
  }
}

// Passes messages both ways until the stream breaks.
void ExchangeMessages(Stream& stream, absl::Duration heartbeat_interval, Inbox& inbox,
                      Outbox& outbox) {
  outbox.SetConnected(true);
  std::mutex writing;
  inbox.loads().Open([&](const v1::AgentMessage& load) {
    const std::lock_guard lock(writing);
    stream.Write(load);
  });
  const std::jthread sender([&] { SendReports(stream, writing, outbox, heartbeat_interval); });
  for (v1::ControllerMessage message; stream.Read(&message);) {
    if (message.has_stage()) inbox.Offer(std::move(*message.mutable_stage()));
    if (message.has_ack()) outbox.Acknowledge(message.ack());
    if (message.has_release()) inbox.Release(message.release());
    if (message.has_load_order()) inbox.Offer(std::move(*message.mutable_load_order()));
    if (message.has_load_result()) inbox.loads().Deliver(std::move(*message.mutable_load_result()));
  }
  inbox.loads().Close();
  outbox.SetConnected(false);
}

Disconnection::Reason ReasonFor(const absl::Status& status, bool was_welcomed) {
  using Reason = Disconnection::Reason;
  switch (status.code()) {
    case absl::StatusCode::kUnauthenticated:
      return Reason::kTokenRejected;
    case absl::StatusCode::kPermissionDenied:
    case absl::StatusCode::kAborted:
      return Reason::kRefused;
    case absl::StatusCode::kInvalidArgument:
      return was_welcomed ? Reason::kLost : Reason::kRefused;
    case absl::StatusCode::kResourceExhausted:
      return Reason::kControllerFull;
    default:
      return Reason::kLost;
  }
}

Disconnection RunStream(const rpc::Client& controller, const v1::Hello& hello, Inbox& inbox,
                        Outbox& outbox) {
  const auto context = controller.NewContext(absl::InfiniteDuration());
  const std::jthread canceller = rpc::CancelOnStop(*context);
  v1::Agents::Stub stub(controller.channel());
  const std::unique_ptr<Stream> stream = stub.Work(context.get());

  v1::AgentMessage opening;
  *opening.mutable_hello() = hello;
  inbox.AddLeaseTo(*opening.mutable_hello());
  v1::ControllerMessage reply;
  const bool was_welcomed = stream->Write(opening) && stream->Read(&reply) && reply.has_welcome();
  if (was_welcomed) {
    system::Log("connected as ", reply.welcome().name());
    ExchangeMessages(*stream, protocol::FromProto(reply.welcome().heartbeat_interval()), inbox,
                     outbox);
  }
  const absl::Status status = controller.TranslateStatus(stream->Finish());
  return {
      .reason = ReasonFor(status, was_welcomed), .was_welcomed = was_welcomed, .status = status};
}

absl::Status DownloadOnce(const rpc::Client& controller, const v1::FetchSourceRequest& request,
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

}  // namespace

std::optional<Disconnection> KeepConnected(const rpc::Client& controller, const v1::Hello& hello,
                                           Inbox& inbox, Outbox& outbox) {
  // So that a lab's agents do not all come back in the same instant.
  std::mt19937 random(std::random_device{}());
  std::uniform_real_distribution<double> pause_seconds(0.2, 1.0);
  for (bool first = true;; first = false) {
    controller.WaitForConnection();
    Disconnection ended = RunStream(controller, hello, inbox, outbox);
    if (system::StopRequested()) return std::nullopt;
    if (ended.IsFinal()) return ended;
    if (ended.was_welcomed || first)
      system::Log("disconnected, and will keep trying: ", ended.status.message());
    absl::Duration pause = absl::Seconds(pause_seconds(random));
    if (ended.reason == Disconnection::Reason::kControllerFull) pause *= kPauseFactorWhenFull;
    if (system::WaitForStop(pause)) return std::nullopt;
  }
}

absl::Status DownloadFromController(const rpc::Client& controller,
                                    const v1::FetchSourceRequest& request,
                                    const std::filesystem::path& to,
                                    const std::function<bool()>& give_up) {
  while (true) {
    absl::Status downloaded = DownloadOnce(controller, request, to);
    const bool interrupted = absl::IsUnavailable(downloaded) || absl::IsCancelled(downloaded);
    if (!interrupted || give_up()) return downloaded;
    absl::SleepFor(kDownloadRetryPause);
  }
}

}  // namespace perflab::agent
