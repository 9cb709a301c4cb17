// What a lab says of its own damage, and of input that would damage it.
#include <csignal>
#include <fstream>

#include "absl/strings/match.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

constexpr const char* kStartLab = "up --data ~/lab --listen 127.0.0.1:0 --no-agent";

void FlipByte(const std::filesystem::path& file, size_t at) {
  std::string bytes = Contents(file);
  bytes.at(at) = static_cast<char>(~static_cast<unsigned char>(bytes.at(at)));
  std::ofstream(file) << bytes;
}

// Gives the write-ahead log of a lab that was killed after 20 imports.
std::filesystem::path KillAfterImports(World& world) {
  Background& lab = world.StartController();
  world.Shell(R"(for n in $(seq 20); do printf 'benchmark,value\nb,%s\n' $n >r.csv
      perflab import --project p --machine m --revision r$n r.csv; done)");
  lab.Stop(SIGKILL);
  return world.Shell("ls ~/lab/store/*.log | tail -n 1");
}

size_t CountImported(const World& world) {
  return std::stoul(world.Shell("perflab export --project p | tail -n +2 | wc -l"));
}

TEST(Damage, ALogThatLostAcknowledgedWritesStopsTheStartUntilItIsSalvaged) {
  for (const std::string how : {"flip", "cut", "remove", "flip without the mark"}) {
    SCOPED_TRACE(how);
    World world;
    const std::filesystem::path log = KillAfterImports(world);
    if (how.starts_with("flip")) FlipByte(log, file_size(log) / 3);
    if (how == "cut") resize_file(log, file_size(log) / 2);
    if (how == "remove") remove(log);
    // As in a store of release 0.1.0.
    if (how.ends_with("mark")) world.Shell("rm ~/lab/store/ACKNOWLEDGED");
    const std::string before = world.Shell("cksum ~/lab/store/*");
    const Outcome refused = world.Perflab(kStartLab);
    EXPECT_EQ(refused.status, 3);
    EXPECT_THAT(refused.err,
                testing::AllOf(HasSubstr("the store is damaged"), HasSubstr("perflab restore"),
                               HasSubstr("perflab salvage --data")));
    EXPECT_EQ(world.Shell("cksum ~/lab/store/*"), before);

    EXPECT_THAT(world.Perflab("salvage --data ~/lab").err, HasSubstr("Salvaged"));
    world.Up("--no-agent");
    EXPECT_TRUE(world.Data("check").Rows().empty());
    if (how == "remove") continue;
    EXPECT_THAT(CountImported(world), testing::AllOf(testing::Gt(0), testing::Lt(20)));
  }
}

TEST(Damage, ATornLastWriteIsDroppedAndNothingElse) {
  World world;
  const std::filesystem::path log = KillAfterImports(world);
  // The start of a record, as a crash in the middle of writing it leaves.
  std::ofstream(log, std::ios::app) << Contents(log).substr(0, 12);
  EXPECT_THAT(world.Perflab("salvage --data ~/lab").err, HasSubstr("nothing was dropped"));
  world.Up("--no-agent");
  EXPECT_EQ(CountImported(world), 20);
}

TEST(Damage, CheckReportsAMirrorThatIsGoneOrLacksWhatWasRun) {
  World world;
  CommitScriptedSlowdown(world);
  world.Up();
  world.Data("run --revision HEAD --rounds 1");
  world.Shell("rm -r ~/lab/mirrors/*");
  const Outcome gone = world.Perflab("check");
  EXPECT_EQ(gone.status, 3);
  EXPECT_THAT(gone.out, testing::ContainsRegex("the mirror of p: .* is missing"));
  world.Shell("git reset -q --hard HEAD~1");
  world.Data("run --revision HEAD --rounds 1");
  EXPECT_THAT(world.Perflab("check").out, HasSubstr("lacks 1 of the commits that were run"));
}

TEST(Damage, ABackupSaysThatAMirrorIsDamagedAndKeepsItsEarlierCopy) {
  World world;
  CommitScriptedSlowdown(world);
  Background& lab = world.Up();
  world.Data("run --revision HEAD --rounds 1");
  world.Shell("perflab backup ~/backups");
  world.Commit({{"cost", "300"}});
  world.Data("run --revision HEAD --rounds 1");
  world.Shell("find ~/lab/mirrors/*/objects -type f -delete");
  const Outcome damaged = world.Perflab("backup ~/backups");
  EXPECT_EQ(damaged.status, 3);
  EXPECT_THAT(damaged.err, HasSubstr("the mirror of p: it is damaged"));
  world.Shell("rm -r ~/lab/mirrors/*");
  EXPECT_THAT(world.Perflab("backup ~/backups").err, HasSubstr("lacks 1 of the commits"));
  EXPECT_THAT(world.Perflab("backup ~/others").err, HasSubstr("is missing"));

  lab.Stop(SIGTERM);
  world.Shell("rm -r ~/lab; perflab restore ~/backups --backup 1 --data ~/lab");
  world.Up();
  EXPECT_EQ(world.Perflab("check").status, 0);
}

TEST(Damage, ALaunchWhoseSpooledReportIsDamagedIsMeasuredAgain) {
  World world;
  CommitScriptedSlowdown(world, "", "touch ~/began; until [ -e ~/go ]; do sleep 0.02; done");
  Background& lab = world.Up("--no-agent");
  Background& agent = world.StartAgent("one");
  world.Data("run --revision HEAD --rounds 1 --detach");
  WaitUntil("it measures", [&] { return exists(world / "began"); });
  lab.Stop(SIGKILL);
  const std::string find = "grep -l work,200 ~/one/spool/* || true";
  world.Shell("touch ~/go");
  WaitUntil("its result is spooled", [&] { return !world.Shell(find).empty(); });
  agent.Stop(SIGTERM);
  const std::filesystem::path file = world.Shell(find);
  world.Shell("sed -i s/work,200/work,900/ " + file.string());

  world.Up("--no-agent --backoff 1ms");
  const Background& again = world.StartAgent("one");
  EXPECT_EQ(world.Data("run --attach 1").Row({{"benchmark", "work"}})["diff"], 200);
  EXPECT_THAT(world.Shell("perflab export --project p"), testing::Not(HasSubstr(",900")));
  EXPECT_THAT(again.Log(), HasSubstr(file.string() + " is damaged"));
}

TEST(Damage, ARestoredLabStartsWithItsLocalAgent) {
  World world;
  CommitScriptedSlowdown(world);
  Background& first = world.Up();
  const std::string name = world.Data("machines").Rows()[0]["name"];
  world.Shell("perflab backup ~/backups");
  first.Stop(SIGTERM);
  world.Shell("rm -r ~/lab; perflab restore ~/backups --data ~/lab");
  Background& restored = world.Up();
  EXPECT_EQ(world.Data("run --revision HEAD --rounds 1").Row({{"benchmark", "work"}})["machine"],
            name);
  restored.Stop(SIGTERM);

  // A backup of release 0.1.0 lacks the agent's identity.
  world.Shell("rm -r ~/lab ~/backups/agent; perflab restore ~/backups --data ~/lab");
  EXPECT_THAT(world.Up().Log(), HasSubstr("joins as " + name + "-2"));
}

TEST(Damage, AHugeNameIsRefusedAndAHugeMessageIsShortened) {
  World world;
  world.Up("--no-agent");
  const std::string huge(5'000'000, 'x');
  const std::string import = "import --project p --machine m --revision r --date 2020-01-01 ";
  for (const std::string& row : {huge + ",time,ns", "b," + huge + ",ns", "b,count," + huge}) {
    world.Write("name.csv", "benchmark,metric,unit,value\n" + row + ",1\n");
    world.Write("history.csv", "benchmark,metric,unit,value,revision\n" + row + ",1,1\n");
    for (const std::string& line :
         Words{import + "name.csv", "import --project p --history history.csv"}) {
      const Outcome refused = world.Perflab(line);
      EXPECT_EQ(refused.status, 2);
      EXPECT_THAT(refused.err, testing::ContainsRegex(".csv:2: .* past the limit of 4096"));
    }
  }
  world.Write("failed.csv", "benchmark,value,status,message\na,1,ok,\nb,,failed," + huge + "\n");
  world.Data(import + "failed.csv");
  const std::string exported = world.Shell("perflab export --project p");
  EXPECT_THAT(exported, HasSubstr("xxx..."));
  EXPECT_LT(exported.size(), 5000);
  EXPECT_TRUE(world.Data("alerts --project p").Rows().empty());
}

TEST(Damage, ErrorsNameTheTrueCause) {
  World world;
  Background& lab = world.Up("--no-agent");
  const Outcome bytes = world.Perflab("runs --project \"$(printf 'caf\\351')\"");
  EXPECT_EQ(bytes.status, 2);
  EXPECT_THAT(bytes.err, testing::ContainsRegex("--project.* is not UTF-8"));

  lab.Signal(SIGSTOP);
  const Outcome paused = world.Perflab("runs");
  lab.Signal(SIGCONT);
  EXPECT_EQ(paused.status, 3);
  EXPECT_THAT(paused.err, HasSubstr("takes connections but does not answer"));

  Json analyzer = Json::parse(Contents(world / "lab/analyzer.json"));
  analyzer["server_key"] = "none";
  world.Write("analyzer.json", analyzer.dump());
  EXPECT_THAT(world.Perflab("analyzer --connection analyzer.json --listen 127.0.0.1:0").err,
              HasSubstr("analyzer.json: its \"server_key\" is not a private key"));
  lab.Stop(SIGTERM);
  world.Shell("openssl ecparam -genkey -name prime256v1 -noout >~/lab/secrets/server.key");
  EXPECT_THAT(world.Perflab(kStartLab).err, HasSubstr("server.key is not the key of"));
  world.Shell("echo none >~/lab/secrets/server.key");
  EXPECT_THAT(world.Perflab(kStartLab).err, HasSubstr("server.key is not a private key"));

  std::string dots = "a";
  for (int part = 0; part < 200'000; ++part) dots += ".a";
  world.Write("perflab.toml", dots + " = 1\n");
  const Outcome deep = world.Perflab("run --local --revision HEAD");
  EXPECT_EQ(deep.status, 2);
  EXPECT_THAT(deep.err, HasSubstr("perflab.toml:1: a key has more than the limit"));
}

}  // namespace
}  // namespace perflab::test
