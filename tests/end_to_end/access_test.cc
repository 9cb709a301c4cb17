#include <grpcpp/generic/generic_stub.h>
#include <unistd.h>
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/grpc_client/client.h"
#include "common/rpc/connection.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

// Opens a call of any kind with one empty message, and gives how it ended.
grpc::StatusCode CallEmpty(const v1::Connection& lab, const std::string& token,
                           const std::string& method) {
  const rpc::Client peer("lab", lab.controller(), lab.certificate_authority(), token);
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

// From the .proto files themselves, so that not even a new service can be missed.
Words EveryMethod(const World& world) {
  return absl::StrSplit(world.Shell(R"(awk '$1 == "service" { name = $2 }
      $1 == "rpc" { sub(/[(].*/, "", $2); print name "/" $2 }' "$EXAMPLES"/../proto/perflab/v1/*.proto)"),
                        '\n');
}

const std::map<std::string, std::string>& WhoMayCall() {
  const std::string readers = "admin operator viewer analyzer";
  static const std::map<std::string, std::string> table = {
      {"Admin/Check", "admin"},
      {"Admin/CreateBackup", "admin"},
      {"Admin/CreateToken", "admin"},
      {"Admin/DeleteProject", "admin"},
      {"Admin/ListAudit", "admin"},
      {"Admin/ListSecrets", "admin operator"},
      {"Admin/ListTokens", "admin"},
      {"Admin/RevokeToken", "admin"},
      {"Admin/SetSecret", "admin"},
      {"Admin/UpdateMachine", "admin operator"},
      {"Agents/Enroll", "admin join"},
      {"Agents/FetchSource", "agent"},
      {"Agents/Work", "agent"},
      {"Analyzer/GetCatalog", readers},
      {"Analyzer/GetHistory", readers},
      {"Analyzer/GetMatrix", readers},
      {"Analyzer/GetReport", readers},
      {"Analyzer/GetTrend", readers},
      {"Analyzer/SubmitPullRequest", "admin operator"},
      {"Controller/AnnounceAnalyzer", "admin analyzer"},
      {"Controller/CancelRun", "admin operator analyzer"},
      {"Controller/GetLab", readers + " uploader"},
      {"Controller/GetMirror", "admin operator"},
      {"Controller/GetRun", readers},
      {"Controller/Import", "admin operator uploader"},
      {"Controller/ListMachines", readers},
      {"Controller/ListProjects", readers},
      {"Controller/ListRevisions", readers},
      {"Controller/ListRuns", readers},
      {"Controller/PushCommits", "admin operator"},
      {"Controller/ReadFiles", readers},
      {"Controller/ReadLaunches", readers},
      {"Controller/ReadLogs", readers},
      {"Controller/ResolveRevision", readers},
      {"Controller/SubmitRun", "admin operator analyzer"},
      {"Controller/WatchRun", readers},
      {"Outbox/UpdateOutbox", "analyzer"},
      {"SeriesStore/FinishBacklog", "admin analyzer"},
      {"SeriesStore/GetBacklog", "admin analyzer"},
      {"SeriesStore/ListMeasured", readers},
      {"SeriesStore/ListSeries", readers},
      {"SeriesStore/ReadPoints", readers},
      {"Tracking/CancelInvestigation", "admin operator analyzer"},
      {"Tracking/Configure", "admin operator"},
      {"Tracking/FinishPullRequest", "admin analyzer"},
      {"Tracking/GetAlert", readers},
      {"Tracking/GetChanges", "admin analyzer"},
      {"Tracking/GetInvestigation", readers},
      {"Tracking/GetOutlets", "analyzer"},
      {"Tracking/GetTracked", readers},
      {"Tracking/Lead", "admin analyzer"},
      {"Tracking/ListAlerts", readers},
      {"Tracking/ListCommits", readers},
      {"Tracking/ListInvestigations", readers},
      {"Tracking/SaveAlert", "admin analyzer"},
      {"Tracking/SaveCommentRequests", "analyzer"},
      {"Tracking/SaveHealth", "admin analyzer"},
      {"Tracking/SaveInvestigation", "admin analyzer"},
      {"Tracking/DiffSources", "admin analyzer"},
      {"Tracking/UnrollSubmodules", "admin analyzer"},
      {"Tracking/SetMute", "admin operator"},
      {"Tracking/StartInvestigation", "admin operator analyzer"},
      {"Tracking/StartWatch", "admin operator"},
      {"Tracking/StopWatch", "admin operator"},
      {"Tracking/Triage", "admin operator"}};
  return table;
}

TEST(Access, EveryCallAdmitsItsRolesAndNobodyElse) {
  World world;
  world.Up();
  const v1::Connection lab = Must(rpc::LoadConnection(world / "lab/connection.json"));
  std::map<std::string, std::string> tokens = {
      {"agent", Json::parse(Contents(world / "lab/agent/identity.json"))["connection"]["token"]},
      {"join", Must(rpc::LoadConnection(world / "lab/join.json")).token()}};
  for (const std::string role : {"admin", "operator", "uploader", "viewer", "analyzer"}) {
    tokens[role] = Json::parse(world.Shell("perflab token create --role " + role))["token"];
  }
  const Words methods = EveryMethod(world);
  EXPECT_EQ(methods.size(), WhoMayCall().size());
  for (const std::string& name : methods) {
    ASSERT_TRUE(WhoMayCall().contains(name)) << name << " needs a row";
    const std::string method = "/perflab.v1." + name;
    EXPECT_EQ(CallEmpty(lab, "", method), grpc::UNAUTHENTICATED) << name;
    EXPECT_EQ(CallEmpty(lab, std::string(64, '0'), method), grpc::UNAUTHENTICATED) << name;
    for (const auto& [role, token] : tokens) {
      const grpc::StatusCode ended = CallEmpty(lab, token, method);
      EXPECT_THAT(ended, testing::AnyOf(grpc::OK, grpc::INVALID_ARGUMENT, grpc::NOT_FOUND,
                                        grpc::PERMISSION_DENIED));
      EXPECT_EQ(ended != grpc::PERMISSION_DENIED, absl::StrContains(WhoMayCall().at(name), role))
          << role << " calling " << name;
    }
  }
  const std::string reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  EXPECT_EQ(CallEmpty(lab, "", "/grpc.health.v1.Health/Check"), grpc::OK);
  EXPECT_EQ(CallEmpty(lab, "", reflection), grpc::UNAUTHENTICATED);
  EXPECT_EQ(CallEmpty(lab, lab.token(), reflection), grpc::OK);
}

TEST(Access, AJoinTokenEnrolsWithOneCommandUntilItIsUsedUpOrExpires) {
  World world;
  world.Up("--no-agent");
  const std::string pasted = world.Shell("perflab token create --role join --uses 1");
  world.Start(pasted + " --name one --data ~/one");
  WaitUntil("it has joined", [&] { return !world.Data("machines").Rows().empty(); });
  for (const auto& [command, cause] :
       {std::pair(pasted, "used up"),
        {world.Shell("perflab token create --role join --expires 1ms"), "expired"},
        {pasted.substr(0, 200), "cut short"}}) {
    Background& refused = world.Start(command + " --name two --data ~/two");
    EXPECT_GE(refused.Wait(), 2);
    EXPECT_THAT(refused.Log(), HasSubstr(cause));
  }
}

TEST(Access, RevokingATokenEndsItsStreamsAndIsAudited) {
  World world;
  CommitScriptedSlowdown(world, "build = 'echo compiling; sleep 600'");
  world.Up("--no-agent");
  Background& agent = world.StartAgent("one");
  world.Shell("perflab token create --role operator --name ci >~/ci.json");
  world.Data("run --revision HEAD --detach --connection ~/ci.json");
  Background& logs = world.Start("perflab logs --follow --connection ~/ci.json");
  WaitUntil("it follows", [&] { return absl::StrContains(logs.Log(), "\ncompiling"); });
  for (const auto& [name, process] : {std::pair("ci", &logs), {"one", &agent}}) {
    world.Shell("perflab token revoke " +
                world.Data("token list").Row({{"name", name}})["id"].dump());
    EXPECT_EQ(process->Wait(), 3);
    EXPECT_THAT(process->Log(), HasSubstr("revoked"));
  }
  const Outcome audit = world.Data("audit");
  EXPECT_EQ(audit.Row({{"action", "run.submit"}})["actor"], "ci");
  EXPECT_EQ(audit.Rows()[0]["action"], "token.revoke");
  const std::string value = Json::parse(Contents(world / "ci.json"))["token"];
  EXPECT_EQ(world.Shell("grep -rl " + value + " ~/lab || true"), "");
}

TEST(Access, JobsOfAnotherUserCannotReadTheAgentsCredential) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can start a process as another user";
  World world;
  CommitScriptedSlowdown(
      world, "build = 'id -un; touch built; cat $PERFLAB_AGENT_FOLDER/identity.json || true'");
  world.Write("link.toml",
              ProjectWith("run = 'ln -s $PERFLAB_AGENT_FOLDER/identity.json {output}'"));
  world.Shell("chmod 711 ~");
  world.Up("--no-agent");
  world.StartAgent("one", "--job-user nobody");
  world.Data("run --revision HEAD --rounds 1");
  EXPECT_THAT(world.Perflab("logs").out, testing::ContainsRegex("nobody\n.*Permission denied"));
  EXPECT_THAT(world.Perflab("run --revision HEAD --config link.toml").err,
              HasSubstr("left a link"));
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
