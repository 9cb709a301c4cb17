#include "controller/services/agents_service.h"

#include <thread>

#include "absl/strings/str_replace.h"
#include "common/grpc_server/server.h"
#include "common/protocol/capabilities.h"
#include "common/protocol/time.h"
#include "common/rpc/chunk_size.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "controller/mirror/git_folder.h"
#include "drivers/dotnet.h"
#include "perflab/v1/agent.grpc.pb.h"

namespace perflab::controller {
namespace {

using WorkStream = grpc::ServerReaderWriter<v1::ControllerMessage, v1::AgentMessage>;

constexpr absl::Duration kLongestHeartbeat = absl::Seconds(10);
constexpr int kHeartbeatsInLease = 5;
constexpr size_t kMostUnsynced = 500;
constexpr uint64_t kLargestGitFolder = 2048 * system::kMiB;

// The host in gRPC's name for a peer, such as "ipv4:10.0.0.2:5000". Empty if it is this one.
std::string RemoteHostOf(absl::string_view peer) {
  peer.remove_prefix(peer.find(':') + 1);
  const std::string host =
      absl::StrReplaceAll(peer.substr(0, peer.rfind(':')), {{"%5B", "["}, {"%5D", "]"}});
  return host.starts_with("127.") || host == "[::1]" ? "" : host;
}

class AgentsService final : public v1::Agents::Service {
 public:
  AgentsService(LabState& lab, OpenCalls& calls) : lab_(lab), calls_(calls) {}

  grpc::Status Enroll(grpc::ServerContext* context, const v1::EnrollRequest* request,
                      v1::Machine* response) override {
    return rpc::Reply(lab_.machines.Enroll(*request, rpc::TokenOf(*context)), response);
  }

  grpc::Status Work(grpc::ServerContext* context, WorkStream* stream) override {
    return calls_.Serve(*context, OpenCalls::Length::kEndless,
                        [&] { return ServeAgent(*context, *stream); });
  }

  grpc::Status FetchSource(grpc::ServerContext* context, const v1::FetchSourceRequest* request,
                           grpc::ServerWriter<v1::Chunk>* writer) override {
    return calls_.Serve(*context, OpenCalls::Length::kEndless,
                        [&] { return SendSource(*context, *request, *writer); });
  }

 private:
  absl::Status ServeAgent(const grpc::ServerContext& context, WorkStream& stream) {
    ASSIGN_OR_RETURN(const v1::Caller caller, lab_.tokens.HolderOf(rpc::TokenOf(context)));
    const uint64_t machine = caller.machine_id();
    v1::AgentMessage opening;
    if (!stream.Read(&opening)) return rpc::StatusOfWrite(false);
    if (!opening.has_hello()) return BadInput("the stream must open with a Hello");
    RETURN_IF_ERROR(lab_.machines.RecordHello(machine, opening.hello()).status());

    const auto link = std::make_shared<AgentLink>(RemoteHostOf(context.peer()));
    v1::ControllerMessage welcome;
    welcome.mutable_welcome()->set_name(caller.name());
    *welcome.mutable_welcome()->mutable_heartbeat_interval() =
        protocol::ToProto(std::min(kLongestHeartbeat, lab_.limits.lease / kHeartbeatsInLease));
    link->Send(std::move(welcome));
    const std::jthread writer([&] {
      while (link->Wait()) {
        for (const v1::ControllerMessage& message : link->TakeAll()) stream.Write(message);
      }
    });
    system::Log(caller.name(), " connected");
    absl::Status ended = lab_.dispatcher.Connect(machine, opening.hello(), link);
    if (ended.ok()) ended = ReadReports(machine, stream, *link);
    lab_.dispatcher.Disconnect(machine, link);
    ended.Update(lab_.machines.RecordDisconnect(machine));
    system::Log(caller.name(), " disconnected", ended.ok() ? "" : ": ", ended.message());
    return ended;
  }

  absl::Status ReadReports(uint64_t machine, WorkStream& stream, AgentLink& link) {
    std::string collected;
    std::vector<v1::ControllerMessage> acks;
    for (v1::AgentMessage message; stream.Read(&message);) {
      if (link.closed()) {
        return absl::AbortedError(
            "another agent has connected as this machine; give each its own --data and --name");
      }
      lab_.dispatcher.NoteContact(machine);
      if (message.has_load_request())
        RETURN_IF_ERROR(lab_.dispatcher.RelayLoad(machine, message.load_request()));
      if (message.has_load_result())
        RETURN_IF_ERROR(lab_.dispatcher.RelayLoad(machine, message.load_result()));
      collected += message.chunk().data();
      if (collected.size() > protocol::kMostCollectedBytes)
        return BadInput("a result may take at most 256 MiB");
      const v1::Report& report = message.report();
      if (message.has_report()) {
        RETURN_IF_ERROR(lab_.dispatcher.Receive(machine, report, std::exchange(collected, {})));
        v1::Ack& ack = *acks.emplace_back().mutable_ack();
        *ack.mutable_lease() = report.lease();
        ack.set_sequence(report.sequence());
      }
      // Reports that come in a burst share one sync.
      const bool more_to_come =
          message.has_chunk() || (report.more() && acks.size() < kMostUnsynced);
      if (acks.empty() || more_to_come) continue;
      // The last of them may have been a repeat, and written nothing.
      if (acks.size() > 1 || !message.has_report()) RETURN_IF_ERROR(lab_.store.Sync());
      for (v1::ControllerMessage& each : std::exchange(acks, {})) link.Send(std::move(each));
      link.WaitForRoom();
    }
    return absl::OkStatus();
  }

  absl::Status SendSource(const grpc::ServerContext& context, const v1::FetchSourceRequest& request,
                          grpc::ServerWriter<v1::Chunk>& writer) {
    ASSIGN_OR_RETURN(const v1::Caller caller, lab_.tokens.HolderOf(rpc::TokenOf(context)));
    ASSIGN_OR_RETURN(auto held, Assignment::Load(lab_.store, caller.machine_id(), request.lease()));
    if (!held) {
      ASSIGN_OR_RETURN(
          held, Assignment::LoadForLoadMachine(lab_.store, caller.machine_id(), request.lease()));
    }
    if (!held || !held->IsCurrent() || !held->Needs(request.commit())) {
      return NotFound("this machine holds no job that needs that commit");
    }
    const auto send = [&](absl::string_view piece) {
      v1::Chunk chunk;
      chunk.set_data(piece.data(), piece.size());
      return rpc::StatusOfWrite(writer.Write(chunk));
    };
    if (request.commit() == drivers::DotNetId()) return send(drivers::DotNetArchive());
    ASSIGN_OR_RETURN(const system::TempFolder folder, system::TempFolder::Create(lab_.scratch));
    const Mirror& mirror = lab_.revisions.MirrorOf(held->run.request().config().project());
    if (request.git()) {
      RETURN_IF_ERROR(WriteGitFolder(mirror.git(), request.commit(), folder.path()));
      ASSIGN_OR_RETURN(const std::string tar,
                       archive::PackFolder(folder.path(), kLargestGitFolder));
      for (size_t at = 0; at < tar.size(); at += rpc::kChunkBytes)
        RETURN_IF_ERROR(send(absl::string_view(tar).substr(at, rpc::kChunkBytes)));
      return absl::OkStatus();
    }
    const std::filesystem::path tarball = folder.path() / "source.tar.gz";
    RETURN_IF_ERROR(mirror.Archive(request.commit(), tarball));
    return system::ReadInChunks(tarball, rpc::kChunkBytes, send);
  }

  LabState& lab_;
  OpenCalls& calls_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewAgentsService(LabState& lab, OpenCalls& calls) {
  return std::make_unique<AgentsService>(lab, calls);
}

}  // namespace perflab::controller
