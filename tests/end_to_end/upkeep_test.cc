#include <httplib.h>
#include <sched.h>
#include <sys/mount.h>
#include <csignal>
#include "absl/strings/match.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

TEST(Upkeep, ARestoredBackupGivesTheSameMatrixAndItsAgentsGoOn) {
  World world;
  CommitScriptedSlowdown(world);
  Background& up = world.Up("--no-agent");
  world.StartAgent("one");
  const std::string run = "run --base HEAD~1 --diff HEAD --rounds 6";
  const std::string matrix = "matrix --project p --base HEAD~1 --diff HEAD";
  world.Shell("perflab backup ~/backups");
  world.Data(run);
  const std::string before = world.Data(matrix).out;
  world.Shell("perflab backup ~/backups");
  world.Data(run + " --filter work");
  EXPECT_EQ(world.Perflab("backup ~").status, 2);
  EXPECT_EQ(world.Perflab("backup ~/lab/scratch/lost").status, 2);
  EXPECT_EQ(world.Perflab("restore ~/backups --data ~/lab").status, 2);
  up.Stop(SIGKILL);
  world.Shell("rm -r ~/lab; perflab restore ~/backups --data ~/lab");
  world.Up("--no-agent");
  EXPECT_EQ(world.Data(matrix).out, before);
  EXPECT_TRUE(world.Data("check").Rows().empty());
  EXPECT_EQ(world.Data(run).Row({{"benchmark", "work"}})["verdict"], "Slower");
}

TEST(Upkeep, ABackupKeepsAMirrorsRefsInEitherFormat) {
  World world;
  CommitScriptedSlowdown(world);
  if (world.Shell("git refs migrate --ref-format=reftable && echo done || true") != "done")
    GTEST_SKIP() << "this git cannot migrate to reftable; 2.48 and later can";
  world.Shell(R"(git config --global init.defaultRefFormat reftable
      git config --global init.defaultObjectFormat sha256)");
  world.Up();
  world.Data("run --revision HEAD --rounds 1");
  const std::string in_mirror = "git -C ~/lab/mirrors/*.git ";
  const std::string refs = world.Shell(in_mirror + "show-ref --head");
  EXPECT_EQ(world.Shell(in_mirror + "rev-parse --show-ref-format"), "files");
  // As perflab 0.1.0 made it on such a host.
  world.Shell(in_mirror + "refs migrate --ref-format=reftable");
  world.Shell("perflab backup ~/backups; perflab restore ~/backups --data ~/restored");
  EXPECT_EQ(world.Shell("git -C ~/restored/mirrors/*.git show-ref --head"), refs);
}

TEST(Upkeep, DamageIsFoundInABackupAndInAStore) {
  World world;
  CommitScriptedSlowdown(world);
  world.Up();
  world.Data("run --revision HEAD");
  world.Shell("perflab backup ~/backups");
  world.Shell(
      "for file in ~/backups/*/shared_checksum/*.sst ~/lab/store/*.sst; do echo damage | dd "
      "of=$file bs=1 seek=40 conv=notrunc; done");
  EXPECT_EQ(world.Perflab("check").status, 3);
  EXPECT_THAT(world.Perflab("restore ~/backups --data ~/restored").err,
              HasSubstr("cannot restore"));
  EXPECT_TRUE(std::filesystem::is_empty(world / "restored"));
}

TEST(Upkeep, ADeletedProjectCanStartAgain) {
  World world;
  CommitScriptedSlowdown(world);
  world.Up();
  world.Data("run --revision HEAD");
  EXPECT_EQ(world.Perflab("project delete p").status, 2);
  world.Shell("perflab project delete p --yes");
  EXPECT_TRUE(world.Data("project list").Rows().empty());
  EXPECT_TRUE(world.Data("runs").Rows().empty());
  world.Data("run --revision HEAD --filter rest");
  EXPECT_TRUE(world.Data("check").Rows().empty());
}

TEST(Upkeep, MetricsNeedATokenAndLogsCanBeJson) {
  World world;
  Background& up = world.Start(
      "env PERFLAB_LOG_FORMAT=json perflab up --data ~/lab --listen 127.0.0.1:0 --metrics "
      "127.0.0.1:0");
  WaitUntil("it is ready", [&] { return absl::StrContains(up.Log(), "ready at"); });
  const std::string log = up.Log();
  EXPECT_EQ(Json::parse(log.substr(0, log.find('\n')))["action"], "token.create");
  const std::string before_port = "https://127.0.0.1:";
  httplib::SSLClient client("127.0.0.1",
                            std::stoi(log.substr(log.find(before_port) + before_port.size())));
  client.enable_server_certificate_verification(false);
  EXPECT_EQ(client.Get("/healthz")->status, 200);
  EXPECT_EQ(client.Get("/metrics")->status, 401);
  client.set_bearer_token_auth(
      Json::parse(world.Shell("perflab token create --role uploader"))["token"]);
  EXPECT_EQ(client.Get("/metrics")->status, 403);
  client.set_bearer_token_auth(
      Json::parse(world.Shell("perflab token create --role viewer"))["token"]);
  EXPECT_THAT(client.Get("/metrics")->body, HasSubstr("state=\"idle\",mode=\"active\"} 1"));
}

// A small disk that only this process and its children see.
class SmallDisk {
 public:
  explicit SmallDisk(std::filesystem::path folder) : folder_(std::move(folder)) {
    Must(system::MakeFolder(folder_));
    mounted_ = unshare(CLONE_NEWNS) == 0 && mount("", "/", "", MS_REC | MS_PRIVATE, nullptr) == 0 &&
               mount("tmpfs", folder_.c_str(), "tmpfs", 0, "size=100m") == 0;
  }
  ~SmallDisk() {
    if (mounted_) umount2(folder_.c_str(), MNT_DETACH);
  }

  bool mounted() const { return mounted_; }

 private:
  std::filesystem::path folder_;
  bool mounted_ = false;
};

class FullDisk : public testing::TestWithParam<int> {};

TEST_P(FullDisk, RefusesWritesKeepsReadsAndRecovers) {
  World world;
  const SmallDisk disk(world / "lab");
  if (!disk.mounted()) GTEST_SKIP() << "this user may not mount a small disk";
  CommitScriptedSlowdown(
      world, "", "[ ! -e ~/hold ] || { touch ~/held; while [ -e ~/hold ]; do sleep 0.05; done; }");
  world.Shell("(echo benchmark,value; seq 50000 | sed s/^/b,/) >~/r.csv");
  world.Up(absl::StrCat("--no-agent --min-free ", GetParam()));
  world.StartAgent("one");
  const std::string before = world.Data("run --base HEAD~1 --diff HEAD --rounds 6").out;
  world.Shell("touch ~/hold");
  world.Data("run --base HEAD~1 --diff HEAD --rounds 6 --detach");
  WaitUntil("it measures", [&] { return std::filesystem::exists(world / "held"); });

  world.Shell("dd if=/dev/zero of=$HOME/lab/ballast bs=1M count=101 || true; rm ~/hold");
  const std::string import = "import --project q --revision 1 --machine m ~/r.csv";
  const Outcome refused = world.Perflab(import);
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, HasSubstr("disk is full"));
  EXPECT_EQ(world.Data("matrix --run 1").out, before);

  world.Shell("rm ~/lab/ballast");
  WaitUntil("it takes results again", [&] { return world.Perflab(import).status == 0; });
  EXPECT_EQ(world.Data("run --attach 2").Row({{"benchmark", "work"}})["base_count"], 6);
  EXPECT_TRUE(world.Data("check").Rows().empty());
}

INSTANTIATE_TEST_SUITE_P(ReserveInMiB, FullDisk, testing::Values(10, 0));

TEST(Upkeep, AFullAgentDiskIsRetriedAsTheLabsFault) {
  World world;
  const SmallDisk disk(world / "one");
  if (!disk.mounted()) GTEST_SKIP() << "this user may not mount a small disk";
  CommitScriptedSlowdown(
      world,
      "build = '[ -e ~/tried ] || { touch ~/tried; dd if=/dev/zero of=big bs=1M count=101; }'");
  world.Up("--no-agent --backoff 1ms");
  world.StartAgent("one");
  world.Data("run --revision HEAD");
  EXPECT_EQ(world.Data("runs 1").Rows()[0]["attempt"], 2);
  EXPECT_THAT(world.Perflab("logs").out,
              testing::ContainsRegex("interrupted: the disk of .* is full"));
}

}  // namespace

}  // namespace perflab::test
