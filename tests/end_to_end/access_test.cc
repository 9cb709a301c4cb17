#include <grpcpp/generic/generic_stub.h>
#include "common/rpc/connection.h"
#include "common/rpc/peer.h"
#include "perflab/v1/agent.pb.h"
#include "perflab/v1/analyzer.pb.h"
#include "perflab/v1/controller.pb.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

// Opens a call of any kind with one empty message, and gives how it ended.
grpc::StatusCode CallEmpty(const v1::Connection& lab, const std::string& token,
                           const std::string& method) {
  const rpc::Peer peer("lab", lab.controller(), lab.certificate_authority(), token);
  const std::unique_ptr<grpc::ClientContext> context = peer.NewContext(absl::Minutes(1));
  grpc::CompletionQueue queue;
  const auto call = grpc::GenericStub(peer.channel()).PrepareCall(context.get(), method, &queue);
  const auto done = [&] {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  const grpc::Slice nothing;
  grpc::ByteBuffer buffer(&nothing, 1);
  grpc::Status status;
  call->StartCall(&queue);
  done();
  call->WriteLast(buffer, {}, &queue);
  done();
  do {
    call->Read(&buffer, &queue);
  } while (done());
  call->Finish(&status, &queue);
  done();
  return status.error_code();
}

std::vector<std::string> EveryMethod() {
  std::vector<std::string> methods;
  for (const auto* message :
       {v1::Hello::descriptor(), v1::MatrixRequest::descriptor(), v1::Lab::descriptor()}) {
    const google::protobuf::ServiceDescriptor& service = *message->file()->service(0);
    for (int at = 0; at < service.method_count(); ++at) {
      methods.push_back(absl::StrCat("/", service.full_name(), "/", service.method(at)->name()));
    }
  }
  return methods;
}

TEST(Access, NothingButHealthAnswersAStranger) {
  World world;
  world.Up("--no-agent");
  const v1::Connection lab = Must(rpc::LoadConnection(world / "lab/connection.json"));
  const std::string reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  std::vector<std::string> methods = EveryMethod();
  methods.push_back(reflection);
  for (const std::string& method : methods) {
    EXPECT_EQ(CallEmpty(lab, "", method), grpc::UNAUTHENTICATED) << method;
    EXPECT_EQ(CallEmpty(lab, std::string(64, '0'), method), grpc::UNAUTHENTICATED) << method;
  }
  EXPECT_EQ(CallEmpty(lab, "", "/grpc.health.v1.Health/Check"), grpc::OK);
  EXPECT_EQ(CallEmpty(lab, lab.token(), reflection), grpc::OK);
}

TEST(Access, AJoinTokenOnlyEnrols) {
  World world;
  world.Up("--no-agent");
  const v1::Connection join = Must(rpc::LoadConnection(world / "lab/join.json"));
  for (const std::string& method : EveryMethod()) {
    EXPECT_EQ(CallEmpty(join, join.token(), method) == grpc::PERMISSION_DENIED,
              !method.ends_with("/Enroll"))
        << method;
  }
}

TEST(Access, SecretsAreTheOwnersAloneAndNeverReachAJob) {
  World world;
  CommitScriptedSlowdown(world, "build = 'env'");
  world.Up();
  EXPECT_EQ(world.Shell("find ~/lab -name '*.json' -perm /077"), "");
  world.Data("run --revision HEAD --rounds 1");
  const std::string log = world.Perflab("logs").out;
  EXPECT_THAT(log, HasSubstr("HOME="));
  EXPECT_THAT(log, testing::Not(HasSubstr("PERFLAB_CONNECTION")));
}

TEST(Access, AnotherLabsFileIsRefused) {
  World world;
  World other;
  world.Up("--no-agent");
  other.Up("--no-agent");
  Json file = Json::parse(Contents(other / "lab/connection.json"));
  file["controller"] = Json::parse(Contents(world / "lab/connection.json"))["controller"];
  world.Write("other.json", file.dump());
  const Outcome refused = world.Perflab("machines --connection other.json");
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, HasSubstr("certificate"));
}

}  // namespace
}  // namespace perflab::test
