#include "absl/strings/match.h"
#include "tests/end_to_end/fake_host.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

// Its benchmarks "work" and "rest" take what the files of those names say.
void CommitTwoCosts(const World& world, const std::string& more = "") {
  world.Commit(
      {{"perflab.toml",
        ProjectWith("build = 'test ! -e broken && until [ ! -e ~/pause ]; do sleep 0.05; done'\n"
                    "run = 'printf \"benchmark,value\\nwork,%s\\nrest,%s\\n\" $(cat work rest)'\n" +
                    more)},
       {"work", "100\n"},
       {"rest", "50\n"}});
}

void CommitNothing(const World& world, int count) {
  for (int at = 0; at < count; ++at) world.Commit({});
}

TEST(Culprits, BisectSkipsBrokenCommitsDescendsIntoAMergeAndOutlastsARestart) {
  World world;
  CommitTwoCosts(world);
  world.Shell("git tag good");
  const std::string first = world.Commit({{"work", "120\n"}});
  world.Commit({});
  world.Commit({{"broken", ""}});
  CommitNothing(world, 2);
  world.Shell("git rm -q broken");
  CommitNothing(world, 2);
  world.Shell("git checkout -q -b side");
  world.Commit({});
  const std::string second = world.Commit({{"work", "240\n"}});
  world.Commit({});
  world.Shell("git checkout -q main && git merge -q --no-ff side");
  world.Commit({{"rest", "25\n"}});

  Background& lab = world.Up();
  world.Shell("perflab bisect --good good --bad HEAD --filter '*' --detach --no-evidence");
  WaitUntil("it is under way",
            [&] { return world.Data("bisect --list --project p").Rows()[0]["runs"] >= 3; });
  world.Shell("touch ~/pause");
  lab.Stop(SIGKILL);
  world.Shell("rm ~/pause");
  world.Up("--backoff 1ms");
  const Outcome found = world.Data("bisect --attach 1");
  EXPECT_EQ(found.Rows().size(), 2);
  EXPECT_NEAR(found.Row({{"culprit", first}, {"first_revision", first}})["ratio"], 1 / 1.2, 1e-9);
  EXPECT_NEAR(found.Row({{"culprit", second}, {"last_revision", second}})["ratio"], 0.5, 1e-9);
  EXPECT_THAT(found.err, HasSubstr("build exited with status 1"));
  EXPECT_EQ(world.Data("runs").Rows().size(),
            world.Data("bisect --list --project p").Rows()[0]["runs"]);
  world.Shell("perflab check");
}

TEST(Culprits, TheMergeThatIsNamedIsThatOfTheCulpritsOwnBranch) {
  World world;
  CommitTwoCosts(world);
  world.Shell("git tag good && git checkout -q -b develop");
  world.Commit({{"one", ""}});
  world.Shell("git checkout -q -b feature");
  const std::string culprit = world.Commit({{"work", "150\n"}});
  world.Commit({{"two", ""}});
  const std::string merge = world.Shell(
      "git checkout -q develop && git merge -q --no-ff -m 'Merge the feature' feature && git "
      "rev-parse HEAD");
  world.Commit({{"three", ""}});
  const std::string release =
      world.Shell("git checkout -q main && git merge -q --no-ff develop && git rev-parse HEAD");
  world.Up();
  world.Data("bisect --good good --bad HEAD")
      .Row({{"culprit", culprit}, {"merge", merge}, {"share", 1}, {"unexplained", 0}});
  EXPECT_THAT(world.Shell("perflab bisect --attach 1"),
              testing::ContainsRegex("Merged by +" + merge +
                                     " Merge the feature\nReached this branch by +" + release));
}

TEST(Culprits, BisectFollowsARollIntoASubmoduleAndItsMerges) {
  World world;
  const std::string allowed = "git -c protocol.file.allow=always ";
  const std::string culprit = world.Shell(R"(
    git init -q -b main ~/library; cd ~/library
    commit() { echo "$2" >"$1"; git add .; git commit -qm "Set $1"; }
    commit cost 100; git branch side; commit a 1; git tag old; commit b 1
    git checkout -q side; commit c 1; commit cost 160; git rev-parse HEAD; commit d 1
    git checkout -q main; git merge -q --no-ff side; commit e 1)");
  world.Commit({{"perflab.toml", ProjectWith("run = 'printf \"benchmark,value\\nwork,%s\\n\" "
                                             "$(($(cat library/cost) + $(cat own)))'")},
                {"own", "0"}});
  world.Shell(allowed + "submodule -q add ../library && git -C library checkout -q old");
  const std::string good = world.Commit({});
  world.Commit({{"before", ""}});
  world.Shell("git -C library checkout -q main");
  const std::string roll = world.Commit({{"own", "40"}});
  world.Commit({{"after", ""}});
  world.Up();
  const Outcome found = world.Data("bisect --bad HEAD --good " + good);
  EXPECT_EQ(found.Rows().size(), 2) << found.out;
  EXPECT_NEAR(found.Row({{"culprit", roll}, {"submodule", nullptr}})["ratio"], 100.0 / 140, 1e-9);
  EXPECT_NEAR(
      found.Row(
          {{"culprit", culprit}, {"last_revision", culprit}, {"submodule", "library"}})["ratio"],
      140.0 / 200, 1e-9);
  EXPECT_THAT(world.Shell("perflab bisect --attach 1"),
              testing::ContainsRegex("Rolled in by +" + roll));
  EXPECT_THAT(world.Shell("perflab bisect --local --good HEAD~2 --bad HEAD"),
              HasSubstr("@@ library/cost @@"));
  world.Shell("perflab check");
}

TEST(Culprits, ASweepFindsALossThatAGainHides) {
  World world;
  CommitTwoCosts(world);
  world.Commit({{"one", ""}});
  const std::string loss = world.Commit({{"work", "150\n"}});
  world.Commit({{"README.md", ""}});
  world.Commit({{"work", "100\n"}});
  world.Up();
  EXPECT_TRUE(world.Data("bisect --good HEAD~4 --bad HEAD").Rows().empty());
  const Outcome swept = world.Data("bisect --good HEAD~4 --bad HEAD --sweep");
  EXPECT_EQ(swept.Rows().size(), 1);
  swept.Row({{"culprit", loss}, {"share", nullptr}});
}

TEST(Culprits, CommitsThatBuildTheSameProgramsAreNotLaunchedAndDocumentsNotEvenBuilt) {
  World world;
  const auto program = [](int cost) {
    return absl::StrCat("#!/bin/sh\nprintf 'benchmark,value\\nwork,", cost, "\\n'\n");
  };
  world.Commit(
      {{"perflab.toml",
        ProjectWith(
            "build = 'install source bench; git log -1 --format=%H >>~/built'\nrun = './bench'")},
       {"source", program(100)}});
  std::vector<std::string> documents;
  std::string culprit;
  for (int at = 0; at < 8; ++at) {
    world.Commit({{"unused.c", absl::StrCat(at)}});
    if (at == 4) culprit = world.Commit({{"source", program(200)}});
    if (at < 7 && at != 4) documents.push_back(world.Commit({{"docs/a.txt", absl::StrCat(at)}}));
  }
  const Outcome found = world.Data("bisect --local --good HEAD~15 --bad HEAD");
  found.Row({{"culprit", culprit}});
  EXPECT_THAT(found.err, HasSubstr("the same programs as a commit before; not launched"));
  EXPECT_THAT(found.err, testing::Not(testing::ContainsRegex("narrow [^\n]*ratio")));
  for (const std::string& commit : documents)
    EXPECT_THAT(Contents(world / "built"), testing::Not(HasSubstr(commit)));
}

TEST(Culprits, BisectSaysWhatIsWrongAndNamesNobodyForNoChange) {
  World world;
  CommitTwoCosts(world);
  CommitNothing(world, 2);
  world.Up();
  const Outcome same = world.Perflab("bisect --good HEAD~2 --bad HEAD --filter work --format csv");
  EXPECT_EQ(same.status, 0);
  EXPECT_THAT(same.out,
              testing::MatchesRegex("culprit,first_revision,last_revision,ratio[a-z_,]*\r?\n"));
  for (const auto& [flags, cause] : std::map<std::string, std::string>{
           {"--good HEAD --bad HEAD~2", "give the older one as --good"},
           {"--good nope --bad HEAD", "unknown revision"},
           {"--good HEAD~2 --bad HEAD --filter nope", "check --filter"},
           {"--good HEAD~2 --bad HEAD --on os=plan9", "no machine matches"},
           {"--good HEAD~1 --bad HEAD --suspect HEAD~2", "is not a commit after"},
           {"--attach 99", "no investigation 99"},
           {"--good HEAD", "give --good REV and --bad REV"}}) {
    const Outcome refused = world.Perflab("bisect " + flags);
    EXPECT_EQ(refused.status, 2) << flags;
    EXPECT_THAT(refused.err, HasSubstr(cause));
  }
  world.Commit({{"one", ""}});
  world.Commit({{"two", ""}});
  world.Commit({{"work", "200\n"}});
  const Json poor = world.Data("bisect --good HEAD~3 --bad HEAD --budget 1ms").Row({{"series", 1}});
  EXPECT_THAT(poor["reason"], HasSubstr("budget of 1ms"));
  EXPECT_EQ(poor["first_revision"], world.Shell("git rev-parse HEAD~2"));
  world.Commit({{"broken", ""}});
  EXPECT_EQ(world.Perflab("bisect --good HEAD~3 --bad HEAD").status, 3);
}

TEST(Culprits, OnePointLeadsToTwoFiledCulpritsOnBothMachinesAndAFixCanBeTried) {
  const std::unique_ptr<FakeHost> github = NewFakeGitHub();
  World world;
  CommitTwoCosts(world, github->Table());
  world.Up("--no-agent");
  world.StartAgent("one");
  world.StartAgent("two");
  world.Shell("perflab project configure");
  github->GiveSecrets(world);
  for (int at = 0; at < 8; ++at) {
    world.Commit({});
    world.Shell("perflab run --revision HEAD --rounds 1");
  }
  world.Commit({});
  const std::string work = world.Commit({{"work", "200\n"}});
  const std::string rest = world.Commit({{"rest", "60\n"}});
  world.Commit({});
  world.Shell("perflab run --revision HEAD --rounds 1 --on name=one");
  WaitUntil("both are filed with their culprits", [&] {
    const std::vector<FakeHost::Issue> issues = github->Now().issues;
    return issues.size() == 2 && absl::StrContains(issues[0].body, "/commit/" + work) &&
           absl::StrContains(issues[0].body, "Baseline IR") &&
           absl::StrContains(issues[1].body, "/commit/" + rest);
  });
  const Outcome alerts = world.Data("alerts --project p");
  EXPECT_EQ(alerts.Rows().size(), 2);
  for (const std::string& culprit : {work, rest}) {
    alerts.Row({{"culprit", culprit},
                {"first_revision", culprit},
                {"state", "open"},
                {"series", 2},
                {"scope", "all 2 platforms"}});
  }
  world.Write("work", "100\n");
  EXPECT_THAT(world.Data("run --alert 1 --diff .").err, HasSubstr("2 of 2 series are back"));
  EXPECT_THAT(world.Shell("perflab alert log 1"), HasSubstr("tried working tree as a fix"));
  EXPECT_EQ(world.Data("bisect --alert 1 --no-evidence --suspect " + work).Rows().size(), 1);
  EXPECT_EQ(world.Data("alerts --project p").Rows().size(), 2);
}

TEST(Culprits, ALayoutThatIsOnlyUnluckyIsRefuted) {
  World world;
  world.Commit({{"perflab.toml",
                 ProjectWith("build = 'if [ {seed} = 0 ]; then cat luck; else echo 100; fi >cost'\n"
                             "run = 'printf \"benchmark,value\\nwork,%s\\n\" $(cat cost)'")},
                {"luck", "100"}});
  world.Up();
  for (int at = 0; at < 9; ++at) {
    world.Commit({{"luck", at < 8 ? "100" : "130"}});
    world.Shell("perflab run --revision HEAD --rounds 1");
  }
  WaitUntil("it is refuted", [&] {
    const Json alerts = world.Data("alerts --project p --all").Rows();
    return alerts.size() == 1 && alerts[0]["state"] == "noise";
  });
  EXPECT_THAT(world.Shell("perflab alert show 1"),
              HasSubstr("refuted: run 10 found 0 of 1 series slower"));
}

TEST(RealBenchmarks, TheEvidenceNamesTheFunctionAndCanBeDownloaded) {
  World world;
  world.Shell(
      "$EXAMPLES/make-repository.sh . 1 0 && "
      "sed -i '/^run = /a trace = \"echo {benchmark} >{output}\"' perflab.toml");
  world.Up();
  const std::string report = world.Shell(
      "perflab bisect --good HEAD~2 --bad HEAD --filter LookUp --configuration gcc --threshold "
      "100%");
  EXPECT_THAT(report, HasSubstr("Simplify the dictionary lookup"));
  EXPECT_THAT(report, testing::ContainsRegex(
                          "instructions an operation, by [a-zA-Z ()']+ +[0-9]+ +[0-9]+ +[2-9]\\."));
  EXPECT_THAT(report, HasSubstr("words::IsKnown changed"));
  const size_t command = report.find("perflab download");
  ASSERT_NE(command, std::string::npos);
  world.Shell("cd; " + report.substr(command));
  EXPECT_EQ(Contents(world / "evidence/diff/trace/output"), "LookUp\n");
  EXPECT_THAT(world.Shell("ls ~/evidence/base/callgrind"), HasSubstr("callgrind.out."));
}

}  // namespace

}  // namespace perflab::test
