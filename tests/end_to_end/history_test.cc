#include <csignal>

#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

// Revisions `from` to `to` of two benchmarks on two machines. Both double on arm64 from r20.
std::string HistoryRows(int from, int to) {
  std::string csv = "benchmark,revision,value,machine,arch\n";
  for (int revision = from; revision <= to; ++revision) {
    for (const std::string arch : {"arm64", "x64"}) {
      for (const char* name : {"A.b", "A.c"})
        absl::StrAppend(&csv, name, ",r", revision, ",",
                        arch == "arm64" && revision >= 20 ? 200 : 100, ",m-", arch, ",", arch,
                        "\n");
    }
  }
  return csv;
}

TEST(History, DetectNeedsNoLab) {
  const World world;
  world.Write("h.csv", HistoryRows(1, 30));
  EXPECT_THAT(world.Perflab("detect h.csv --format csv").out,
              testing::MatchesRegex("benchmark,machine,metric,revision,ratio,[^\n]*\nA.b,m-arm64,"
                                    "time,r20,0.5,[^\n]*\nA.c[^\n]*\n"));
  EXPECT_TRUE(world.Data("detect h.csv --threshold 150%").Rows().empty());
  EXPECT_EQ(world.Perflab("detect missing.csv").status, 2);
}

TEST(History, ImportsGoOnFromEachOtherAndAlertsOutlastARestart) {
  World world;
  Background& lab = world.Up("--no-agent");
  world.Write("old.csv", HistoryRows(1, 15));
  world.Write("new.csv", HistoryRows(16, 30));
  world.Data("import --project p --history old.csv");
  EXPECT_TRUE(world.Data("alerts --project p").Rows().empty());
  world.Data("import --project p --history new.csv");
  const Json expected = {{"id", 1},
                         {"state", "open"},
                         {"kind", "regression"},
                         {"scope", "arm64 only"},
                         {"first_revision", "r20"},
                         {"last_revision", "r20"},
                         {"series", 2}};
  world.Data("alerts --project p").Row(expected);
  EXPECT_EQ(world.Data("import --project p --history old.csv").Rows()[0]["stored"], false);
  lab.Stop(SIGKILL);
  world.Up("--no-agent");
  EXPECT_EQ(world.Data("alerts --project p --all").Rows().size(), 1);
  const Outcome points = world.Data("history --project p --filter A.b --on arch=arm64 --window 2");
  EXPECT_EQ(points.Rows().size(), 30);
  points.Row({{"revision", "r20"}, {"moving_average", 150}, {"ratio", 0.5}});
  EXPECT_THAT(world.Perflab("history --project p").out, HasSubstr("^ r20: 100.0 ns to 200.0 ns"));
  const std::string report = world.Perflab("alert show 1").out;
  const size_t repro = report.find("perflab matrix");
  EXPECT_THAT(world.Shell(report.substr(repro, report.find('\n', repro) - repro)),
              HasSubstr("0.50"));
  world.Shell("perflab check; perflab project delete p --yes; perflab check");
  EXPECT_EQ(world.Perflab("alert show 1").status, 2);
}

TEST(History, ANewAnalyzerGoesOnFromTheLogAndANewThresholdJudgesAllAgain) {
  World world;
  world.StartController();
  world.Write("h.csv", HistoryRows(1, 400));
  world.Data("import --project p --history h.csv");
  Background& analyzer = world.StartAnalyzer();
  world.Data("alerts --project p").Row({{"id", 1}, {"first_revision", "r20"}});
  analyzer.Stop(SIGTERM);

  // Old points of another benchmark arrive while nobody detects.
  std::string late = "benchmark,revision,value,machine\n";
  for (int revision = 80; revision < 120; ++revision)
    absl::StrAppend(&late, "B.d,r", revision, revision < 100 ? ",100" : ",120", ",m-x64\n");
  world.Write("late.csv", late);
  world.Data("import --project p --history late.csv");
  world.StartAnalyzer();
  world.Data("alerts --project p").Row({{"id", 2}, {"first_revision", "r100"}});

  world.Write("perflab.toml", "project = 'p'\n[alerts]\nthreshold = '150%'\n");
  world.Shell("perflab project configure");
  EXPECT_TRUE(world.Data("alerts --project p").Rows().empty());
  const Outcome last = world.Data("history --project p --filter A.b --on m-x64 --last 3");
  EXPECT_EQ(last.Rows().size(), 3);
  last.Row({{"revision", "r400"}});
}

TEST(History, PeopleTriageAndMute) {
  World world;
  world.Up("--no-agent");
  world.Write("h.csv", HistoryRows(1, 30));
  world.Shell("perflab import --project p --history h.csv; perflab alerts --project p");
  world.Shell("perflab mute 'A.*' --project p");
  EXPECT_TRUE(world.Data("alerts --project p").Rows().empty());
  world.Shell("perflab mute 'A.*' --project p --undo; perflab alerts --project p");
  world.Shell("perflab alert defer 1 --milestone 9.0 --to jit --note 'not for this release'");
  world.Data("alerts --project p")
      .Row({{"state", "deferred"}, {"milestone", "9.0"}, {"assignee", "jit"}});
  for (const char* wrong : {"defer 1", "duplicate 1 --of 1", "duplicate 1 --of 9", "accept 1 9"})
    EXPECT_EQ(world.Perflab(absl::StrCat("alert ", wrong)).status, 2) << wrong;
  world.Shell("perflab alert accept 1");
  EXPECT_TRUE(world.Data("alerts --project p").Rows().empty());
  world.Data("alert log 1").Row({{"actor", "admin"}, {"text", "noted: not for this release"}});
}

}  // namespace

}  // namespace perflab::test
