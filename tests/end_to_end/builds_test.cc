// Builds that start from earlier ones. Each program reports what it was compiled from, so a stale
// object would show as a wrong value.
#include "absl/strings/match.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

constexpr const char* kMain = R"(#include <stdio.h>
#include "extra.h"
int cost(void);
int main(void) { printf("benchmark,value\nwork,%d\n", cost() + EXTRA + FLAG); }
)";

std::string CostFile(int cost) { return absl::StrCat("int cost(void) { return ", cost, "; }\n"); }

// As people write them: it knows nothing of headers, or of itself.
std::string Makefile(int flag, const std::string& options = "") {
  return absl::StrCat("bench: $(patsubst %.c,%.o,$(wildcard *.c))\n\tcc -o $@ $^\n",
                      "%.o: %.c\n\techo $< >>~/compiled; cc -c $< -DFLAG=", flag, options,
                      "\n-include *.d\n");
}

void CommitProgram(const World& world, const std::string& makefile,
                   const std::string& build = "make") {
  world.Commit({{"perflab.toml", ProjectWith("build = '" + build + "'\nrun = ['./bench']")},
                {"Makefile", makefile},
                {"main.c", kMain},
                {"extra.h", "#define EXTRA 0\n"},
                {"cost.c", CostFile(100)}});
}

// Of the working tree: its value, and the files that were compiled for it.
std::string Measure(const World& world, const std::string& flags = "") {
  world.Shell(": >~/compiled");
  const Outcome run = world.Data("run --local --revision . --rounds 1 " + flags);
  return absl::StrCat(run.Row({{"benchmark", "work"}})["diff"].get<double>(), ": ",
                      world.Shell("sort ~/compiled | xargs"));
}

TEST(Builds, AnEditRebuildsWhatItTouchedWhateverItsDate) {
  const World world;
  CommitProgram(world, Makefile(0, " -MD"));
  EXPECT_EQ(Measure(world), "100: cost.c main.c");
  world.Write("cost.c", CostFile(200));
  world.Shell("touch -d 2001-01-01 cost.c");
  EXPECT_EQ(Measure(world), "200: cost.c");
  world.Write("extra.h", "#define EXTRA 7\n");
  EXPECT_EQ(Measure(world), "207: main.c");
  world.Shell("git checkout -q .");
  EXPECT_EQ(Measure(world), "100: cost.c main.c");
  EXPECT_EQ(Measure(world), "100: ");
  world.Write("cost.c", CostFile(300));
  EXPECT_EQ(Measure(world, "--clean"), "300: cost.c main.c");
}

TEST(Builds, AStaleObjectIsNeverMeasuredWhereMakeWouldKeepIt) {
  const World world;
  CommitProgram(world, Makefile(0));
  world.Commit({{"cost.c", "__attribute__((weak)) " + CostFile(100)}, {"fast.c", CostFile(50)}});
  EXPECT_EQ(Measure(world), "50: cost.c fast.c main.c");
  world.Shell("rm fast.c");
  EXPECT_EQ(Measure(world), "100: cost.c main.c") << "a deleted file";
  world.Write("extra.h", "#define EXTRA 7\n");
  EXPECT_EQ(Measure(world), "107: cost.c main.c") << "a header that no rule names";
  world.Write("Makefile", Makefile(1000));
  EXPECT_EQ(Measure(world), "1107: cost.c main.c") << "a flag";
}

TEST(Builds, OneThatOverlooksAnEditOrFailsInAUsedFolderIsMadeAgainClean) {
  for (const std::string build : {"test -e bench || make", "mkdir once && make"}) {
    const World world;
    CommitProgram(world, Makefile(0), build);
    EXPECT_EQ(Measure(world), "100: cost.c main.c");
    world.Write("cost.c", CostFile(200));
    EXPECT_EQ(Measure(world), "200: cost.c main.c") << build;
  }
}

TEST(Builds, ABrokenEditFailsAndItsMendIsMeasured) {
  const World world;
  CommitProgram(world, Makefile(0));
  Measure(world);
  world.Write("cost.c", "not C\n");
  const Outcome broken = world.Perflab("run --local --revision . --rounds 1");
  EXPECT_EQ(broken.status, 3);
  EXPECT_THAT(broken.err, HasSubstr("cost.c:1"));
  world.Write("cost.c", CostFile(200));
  EXPECT_THAT(Measure(world), testing::StartsWith("200: cost.c"));
}

TEST(Builds, ABisectionStepStartsFromTheNearestBuild) {
  const World world;
  CommitProgram(world, Makefile(0));
  std::vector<std::string> commits;
  for (const int cost : {101, 102, 103, 200, 201, 202, 203})
    commits.push_back(world.Commit({{"cost.c", CostFile(cost)}}));
  const Outcome found =
      world.Data("bisect --local --good HEAD~7 --bad HEAD --filter work --no-evidence");
  EXPECT_NEAR(found.Row({{"culprit", commits[3]}})["ratio"], 103.0 / 200, 1e-9);
  EXPECT_EQ(world.Shell("grep -c main.c ~/compiled"), "2") << "once for each side's folder";
  EXPECT_THAT(found.err, testing::ContainsRegex("Suspected: 7 commits.*Suspected: 1 commit"));
}

TEST(Builds, TwoLocalRunsAtOnceShareThem) {
  World world;
  CommitScriptedSlowdown(world, "build = 'echo >>~/built; until [ -e ~/go ]; do sleep 0.05; done'");
  const std::string line = "perflab run --local --base HEAD~1 --diff HEAD";
  const std::array runs = {&world.Start(line), &world.Start(line)};
  for (Background* run : runs)
    WaitUntil("it builds", [&] { return absl::StrContains(run->Log(), "building"); });
  world.Shell("touch ~/go");
  for (Background* run : runs) {
    EXPECT_EQ(run->Wait(), 0);
    EXPECT_THAT(run->Log(), testing::ContainsRegex("work +Slower +0.50 "));
  }
  EXPECT_EQ(Contents(world / "built").size(), 2);
}

TEST(Builds, CanAskGitAboutTheirRevisionInAnyKindOfRepository) {
  const std::string ask = "git describe --always --dirty; git log -1 --format=%H,%s,%ct";
  for (const auto& [format, copy] : std::map<std::string, std::string>{
           {"sha1", "git worktree add -q ~/copy"},
           {"sha256", "git clone -q --depth 1 file://$PWD ~/copy"}}) {
    World world;
    world.Shell("git init -qb main --object-format=" + format);
    CommitScriptedSlowdown(world, "build = '{ " + ask + "; } >~/told'");
    world.Shell("git tag -a v1.0 -m First HEAD~1; " + copy);
    world.Up();
    for (const std::string folder : {".", "~/copy"}) {
      for (const std::string flags : {"", " --local"}) {
        // Each project has a mirror and builds of its own.
        world.Shell(absl::StrCat("cd ", folder, "; sed \"s/'p'/'p", folder.size(),
                                 "'/\" perflab.toml >other.toml; rm -rf ~/told ~/.perflab/local; ",
                                 "rm -rf ~/lab/agent/builds/*; perflab run --revision HEAD ",
                                 "--config other.toml --rounds 1", flags));
        EXPECT_EQ(world.Shell("cat ~/told"), world.Shell(absl::StrCat("cd ", folder, "; ", ask)))
            << format << " " << folder << flags;
      }
    }
  }
}

}  // namespace
}  // namespace perflab::test
