#include <csignal>
#include "absl/strings/match.h"
#include "common/grpc_client/client.h"
#include "common/protocol/json.h"
#include "common/rpc/connection.h"
#include "perflab/v1/agent.grpc.pb.h"
#include "perflab/v1/store.pb.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

constexpr const char* kShortRun = "run --base HEAD~1 --diff HEAD --rounds 1";

// A lab with the agents "one" and "two".
class Fleet : public testing::Test {
 protected:
  Fleet() {
    world.Up("--no-agent");
    one = &world.StartAgent("one");
    world.StartAgent("two");
  }

  Json WorkOn(const std::string& machine, const std::string& flags = "") const {
    return world.Perflab(kShortRun + flags + " --format json")
        .Row({{"machine", machine}, {"benchmark", "work"}});
  }

  World world;
  Background* one = nullptr;
};

TEST_F(Fleet, AMachineOutOfServiceIsSkippedVisibly) {
  CommitScriptedSlowdown(world);
  world.Shell("perflab machine drain one --reason 'new fan'");
  EXPECT_EQ(WorkOn("one")["message"], "one is drained (new fan)");
  world.Shell(
      "perflab token create --role operator --name ci >~/ci.json; perflab machine reserve one "
      "--connection ~/ci.json");
  EXPECT_EQ(WorkOn("one")["status"], "skipped");
  EXPECT_EQ(WorkOn("one", " --connection ~/ci.json")["status"], "ok");
  EXPECT_EQ(world.Perflab("machine retire one --connection ~/ci.json").status, 3);
  world.Shell("perflab machine drain one; perflab machine reserve one --for 1ms");
  WaitUntil("it is as it was",
            [&] { return world.Data("machines").Row({{"name", "one"}})["mode"] == "drained"; });
}

TEST_F(Fleet, AnOlderAgentGetsOnlyTheJobsThatItCanDo) {
  CommitScriptedSlowdown(world, "fetch = 'true'\nsecrets = ['KEY']");
  world.Shell(
      "echo hush | perflab secret set "
      "--project p KEY");
  one->Stop(SIGTERM);
  v1::AgentIdentity identity;
  Must(rpc::ReadJsonFile(world / "one/identity.json", identity));
  const v1::Connection& lab = identity.connection();
  const rpc::Client peer("lab", lab.controller(), lab.certificate_authority(), lab.token());
  const auto context = peer.NewContext(absl::Minutes(5));
  v1::Agents::Stub stub(peer.channel());
  const auto stream = stub.Work(context.get());
  v1::AgentMessage opening;
  opening.mutable_hello()->set_version("0.0.1");
  opening.mutable_hello()->add_capabilities("steps.1");
  v1::ControllerMessage told;
  ASSERT_TRUE(stream->Write(opening) && stream->Read(&told));

  EXPECT_THAT(world.Shell("perflab machines"), HasSubstr("give secrets to a fetch command"));
  EXPECT_THAT(WorkOn("one")["message"].get<std::string>(), HasSubstr("upgrade perflab-agent"));
  CommitScriptedSlowdown(world);
  world.Shell("perflab run --revision HEAD --on one --detach");
  ASSERT_TRUE(stream->Read(&told));
  EXPECT_TRUE(told.has_stage());
  context->TryCancel();
}

TEST_F(Fleet, RunsDoNotWaitForAnAgentThatLeftWhenIdle) {
  CommitScriptedSlowdown(world);
  EXPECT_EQ(world
                .Start("perflab-agent --connection ~/lab/join.json --data ~/node --name node "
                       "--leave-when-idle 3s")
                .Wait(),
            0);
  WaitUntil("the lab knows",
            [&] { return world.Data("machines").Row({{"name", "node"}})["state"] == "offline"; });
  EXPECT_EQ(WorkOn("node")["message"], "node left when it had no work");
}

TEST_F(Fleet, AnyTakesWhicheverMachineOfThePoolIsThere) {
  CommitScriptedSlowdown(world);
  world.Shell("perflab machine label one pool=x; perflab machine label two pool=x");
  one->Stop(SIGTERM);
  EXPECT_EQ(world.Data(absl::StrCat(kShortRun, " --any --on pool=x"))
                .Row({{"benchmark", "work"}})["machine"],
            "two");
}

TEST_F(Fleet, ShardsCoverEachBenchmarkOnceAndStayOnTheirMachine) {
  const std::string project =
      ProjectWith("list = 'seq 12'\nrun = 'echo benchmark,value; echo {benchmark},1'");
  world.Commit({{"perflab.toml", project}});
  world.Commit({});
  const auto places = [&](const std::string& run) {
    std::multimap<std::string, std::string> machines;
    for (const Json& row : world.Data(run + " --shard").Rows()) {
      EXPECT_EQ(row["status"], "ok");
      machines.emplace(row["benchmark"], row["machine"]);
    }
    return machines;
  };
  const auto first = places(kShortRun);
  EXPECT_EQ(first.size(), 12);
  for (const char* machine : {"one", "two"})
    EXPECT_THAT(first, testing::Contains(testing::Pair(testing::_, machine)));
  EXPECT_EQ(places("run --revision HEAD --rounds 1"), first);
}

TEST_F(Fleet, ALostShardShowsUnderItsSuiteAndSpoilsNoOthersRows) {
  world.Commit(
      {{"perflab.toml", ProjectWith("build = 'case $PWD in */one/*) exit 1; esac'\nlist = 'seq "
                                    "12'\nrun = 'echo benchmark,value; echo {benchmark},1'")}});
  const Json rows =
      world.Perflab("run --base HEAD --diff HEAD --rounds 1 --shard --format json").Rows();
  EXPECT_GT(rows.size(), 1);
  for (const Json& row : rows) {
    EXPECT_EQ(row["machine"] == "one", row["benchmark"] == "micro") << row;
    EXPECT_EQ(row["status"], row["machine"] == "one" ? "failed" : "ok");
  }
  EXPECT_EQ(rows[0]["benchmark"], "micro");
}

TEST_F(Fleet, ARestartKeepsAFailureTheRoundsSoFarAndTheLabels) {
  CommitScriptedSlowdown(world, "[suites.flaky]\nformat = 'command'\nrun = 'test -e ~/go'",
                         "echo >>~/launches; if [ $(wc -l <~/launches) = 7 ]; then sleep 600; fi");
  one->Stop(SIGTERM);
  one = &world.StartAgent("one", "--label chosen");
  world.Data("run --base HEAD~1 --diff HEAD --rounds 8 --on chosen --detach");
  WaitUntil("it hangs", [&] {
    return system::ReadFile(world / "launches", system::kMiB).value_or("").size() == 7;
  });
  one->Stop(SIGTERM);
  world.Shell("touch ~/go");
  world.StartAgent("one");
  const Outcome run = world.Perflab("run --attach 1 --format json");
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.Row({{"benchmark", "flaky"}})["status"], "failed");
  EXPECT_EQ(run.Row({{"benchmark", "work"}})["base_count"], 8);
  EXPECT_EQ(world.Data("machines --on chosen").Rows().size(), 1);
}

TEST_F(Fleet, TheQueueShowsPlacesExpiresAndTakesARequestOnce) {
  CommitScriptedSlowdown(world, "build = 'sleep 600'");
  const std::string submit = "run --revision HEAD --on one --detach";
  for (const char* flags :
       {"", " --request-id nightly", " --request-id nightly", " --priority interactive"})
    world.Data(submit + flags);
  EXPECT_EQ(world.Data("runs").Rows().size(), 3);
  EXPECT_EQ(world.Data("runs 3").Rows()[0]["queue_place"], 1);
  EXPECT_EQ(world.Data("runs 2").Rows()[0]["queue_place"], 2);
  EXPECT_THAT(world.Perflab(submit + " --request-id nightly --rounds 9").err,
              HasSubstr("belongs to run 2"));
  const Outcome expired = world.Perflab("run --revision HEAD --on one --queue-timeout 1s");
  EXPECT_EQ(expired.status, 3);
  EXPECT_THAT(expired.err, HasSubstr("number 2 in line"));
  EXPECT_THAT(expired.err, HasSubstr("waited in the queue"));
}

TEST_F(Fleet, AMachineThatKeepsFailingAloneIsQuarantined) {
  CommitScriptedSlowdown(world, "build = 'case $PWD in */one/*) exit 1; esac'");
  for (int run = 0; run < 3; ++run) EXPECT_EQ(WorkOn("one")["status"], "failed");
  EXPECT_EQ(world.Data("runs 1").Row({{"machine", "one"}})["attempt"], 1);
  EXPECT_THAT(WorkOn("one")["message"].get<std::string>(), HasSubstr("quarantined"));
  EXPECT_EQ(world.Data("machines").Row({{"name", "two"}})["mode"], "active");
}

TEST_F(Fleet, AReplacementContinuesARetiredMachinesHistory) {
  CommitScriptedSlowdown(world);
  world.Data("run --revision HEAD~1 --on one");
  world.Shell("perflab machine retire one");
  EXPECT_EQ(one->Wait(), 3);
  world.Shell("rm -r ~/one");
  world.StartAgent("one");
  world.Data("run --revision HEAD --on one");
  EXPECT_EQ(world.Data("matrix --project p --base HEAD~1 --diff HEAD")
                .Row({{"benchmark", "work"}})["verdict"],
            "Slower");
}

TEST(Agent, KillsWhatACrashLeftBehindWhenItStartsAgain) {
  World world;
  CommitScriptedSlowdown(world,
                         "build = '[ -e ~/stray ] || { echo $PPID >~/launcher; echo $$ "
                         ">~/stray.new; mv ~/stray.new ~/stray; exec sleep 600; }'");
  world.Up("--no-agent --backoff 1ms");
  Background& agent = world.StartAgent("one");
  world.Data("run --revision HEAD --detach");
  WaitUntil("it builds", [&] { return std::filesystem::exists(world / "stray"); });
  const std::string stray =
      "/proc/" + std::to_string(std::stoi(Contents(world / "stray"))) + "/cmdline";
  // Frozen first, so that neither can clean up after the other.
  agent.Signal(SIGSTOP);
  ASSERT_EQ(kill(std::stoi(Contents(world / "launcher")), SIGKILL), 0);
  agent.Stop(SIGKILL);
  EXPECT_NE(Contents(stray), "");
  world.StartAgent("one");
  WaitUntil("the stray is gone",
            [&] { return system::ReadFile(stray, system::kMiB).value_or("").empty(); });
}

TEST(Agent, PinsLaunchesAndRecordsTheirConditions) {
  World world;
  CommitScriptedSlowdown(world, "", "nproc >~/cores");
  world.Up("--no-agent");
  world.StartAgent("one", absl::StrCat("--cpus ", sched_getcpu()));
  world.Data("run --revision HEAD --rounds 1");
  EXPECT_EQ(Contents(world / "cores"), "1\n");
  EXPECT_THAT(world.Perflab("export --project p --format jsonl").out, HasSubstr("\"throttled\":"));
  EXPECT_THAT(world.Shell("perflab-agent doctor"), testing::ContainsRegex("Noise +[0-9.]+%"));
}

}  // namespace

}  // namespace perflab::test
