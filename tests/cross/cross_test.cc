// The agent on three platforms at once: native, arm64 under QEMU, and Windows under Wine.
#include <csignal>

#include "absl/strings/match.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

const std::string cross_folder = PERFLAB_SOURCE_DIR "/build-cross/";
const std::string wine = "env WINEDEBUG=-all WINEPREFIX=" + cross_folder + "wine wine ";
const std::string windows_agent = wine + cross_folder + "windows/bin/perflab-agent.exe";
const std::string windows_client = wine + cross_folder + "windows/bin/perflab.exe";

// Each platform runs a program that was built for it.
std::string Configurations() {
  return absl::StrCat("[configurations.native]\non = 'native'\nvars = { program = './x64' }\n",
                      "[configurations.qemu]\non = 'qemu'\nvars = { program = './run-arm64' }\n",
                      "[configurations.wine]\non = 'wine'\nvars = { program = 'x64.exe' }\n");
}

class Cross : public testing::Test {
 protected:
  Cross() {
    world.Shell(R"(cp "$EXAMPLES/../tests/cross/subject.cc" . && g++ -O1 -s subject.cc -o x64
        aarch64-linux-gnu-g++ -O1 -s -static subject.cc -o arm64
        x86_64-w64-mingw32-g++-posix -O1 -s -static subject.cc -o x64.exe
        printf '#!/bin/sh\nexec qemu-aarch64 arm64 "$@"\n' >run-arm64; chmod +x run-arm64)");
    world.Up("--no-agent");
    world.StartAgent("native");
    world.StartAgent("qemu", "",
                     "env PERFLAB_EMULATOR=qemu-aarch64 qemu-aarch64 " + cross_folder +
                         "arm64/bin/perflab-agent");
    on_wine = &world.StartAgent("wine", "", windows_agent);
  }

  void Commit(const std::string& suite, const std::string& work = "1") const {
    world.Commit({{"perflab.toml", ProjectWith(suite) + Configurations()}, {"wörk/amount", work}});
  }

  // The process ids under Wine are not Linux's, so they are found by what they were told.
  int Sleepers() const {
    return std::stoi(world.Shell("pgrep -cf \"[s]leep $(basename $HOME)\" || true"));
  }

  std::string SleepCommand() const {
    return absl::StrCat("run = '{program} tree ",
                        world.repository().parent_path().filename().string(),
                        "'\nformat = 'command'\n");
  }

  World world;
  Background* on_wine = nullptr;
};

TEST_F(Cross, OneRunGivesOneMatrixWithTheEmulatedPlatformsLabelled) {
  // A name that every shell would like to interpret. It has no %NAME%, which Wine's cmd.exe expands
  // even within a variable's value.
  const std::string name = R"(a "b" & (c) $HOME ^ ü\)";
  const std::string suite =
      "list = '{program} list'\nrun = '{program} run wörk/amount {benchmark} >{output}'";
  world.Write("names", name + "\n");
  Commit(suite, "1");
  Commit(suite, "3");
  const Outcome matrix = world.Data("run --base HEAD~1 --diff HEAD --rounds 10");
  for (const char* machine : {"native", "qemu", "wine"})
    EXPECT_EQ(matrix.Row({{"machine", machine}, {"benchmark", name}})["verdict"], "Slower");
  const std::string table = world.Shell("perflab matrix --run 1");
  std::cout << table << "\n" << world.Shell("perflab machines") << "\n";
  EXPECT_THAT(table, HasSubstr("(emulated: arm64 on x64)"));
  EXPECT_THAT(table, HasSubstr("(emulated: Wine"));
  EXPECT_EQ(world.Data("machines --on '!emulated'").Rows().size(), 1);
}

TEST_F(Cross, ATimeoutKillsTheWholeTreeOnEach) {
  Commit(SleepCommand() + "timeout = '20s'");
  for (const std::string machine : {"native", "qemu", "wine"}) {
    Background& run = world.Start("perflab run --revision HEAD --rounds 1 --on " + machine);
    WaitUntil("a grandchild sleeps on " + machine, [&] { return Sleepers() > 0; });
    EXPECT_EQ(run.Wait(), 3);
    EXPECT_THAT(run.Log(), HasSubstr("timed out after 20s"));
    WaitUntil("it is gone from " + machine, [&] { return Sleepers() == 0; });
  }
}

TEST_F(Cross, TheTreeDiesWithAWindowsAgent) {
  Commit(SleepCommand());
  world.Shell("perflab run --revision HEAD --on wine --detach");
  WaitUntil("a grandchild sleeps", [&] { return Sleepers() > 0; });
  on_wine->Stop(SIGKILL);
  WaitUntil("it is gone", [&] { return Sleepers() == 0; });
}

TEST_F(Cross, WindowsTellsWhyACommandFailed) {
  for (const auto& [run, cause] : {std::pair("['missing']", "no such program"),
                                   {"['build.cmd']", "batch file"},
                                   {"'echo oh no && exit 7'", "exited with status 7"},
                                   {"['./x64.exe', 'crash']", "crashed with status 0xC0000005"}}) {
    Commit(absl::StrCat("format = 'command'\nrun = ", run));
    EXPECT_THAT(world.Perflab("run --revision HEAD --on wine").err, HasSubstr(cause));
  }
}

TEST_F(Cross, TheWindowsClientComparesFilesAndReadsTheLab) {
  world.Write("ä.csv", "benchmark,value\nsört,100\nsört,101\nsört,102\nsört,103\nsört,104\n");
  world.Write("b.csv", "benchmark,value\nsört,200\nsört,201\nsört,202\nsört,203\nsört,204\n");
  const std::string compare = " compare -b ä.csv -d b.csv --format markdown";
  EXPECT_EQ(world.Shell(windows_client + compare), world.Shell("perflab" + compare));
  world.Shell(windows_client + " import --project p --revision v1 --machine m ä.csv");
  EXPECT_THAT(world.Shell(windows_client + " export --project p"), HasSubstr("sört"));
}

TEST_F(Cross, AWindowsAgentJoinsAsAService) {
  const std::string folder = cross_folder + "wine/drive_c/ProgramData/perflab-agent";
  // What a failed test has left.
  world.Shell(absl::StrCat(wine, "net stop perflab-agent || true;", wine,
                           "sc delete perflab-agent || true; rm -rf ", folder));
  world.Shell("env -u PERFLAB_MAX_LOAD " + windows_agent +
              " --name served --service $(perflab token create --role join | cut -d' ' -f2-) "
              ">~/joined 2>&1 || { cat ~/joined >&2; false; }");
  const auto state = [&] { return world.Data("machines").Row({{"name", "served"}})["state"]; };
  WaitUntil("the service has connected", [&] { return state() == "idle"; });
  world.Shell(wine + "sc stop perflab-agent");
  WaitUntil("it has left", [&] { return state() == "offline"; });
  EXPECT_THAT(Contents(folder + "/agent.log"), HasSubstr("connected as served"));
  world.Shell(wine + "sc delete perflab-agent");
}

}  // namespace
}  // namespace perflab::test
