#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

constexpr const char* kImport = "import --project p --machine m1 --revision ";

std::string ResultsOf(int value) {
  return absl::StrCat("benchmark,metric,unit,launch,value\n\"=a,b\",time,us,1,", value,
                      ".1\n\"=a,b\",time,us,2,", value, "\nrate,throughput,req/s,1,", value, "\n");
}

TEST(Import, TheSameFileChangesNothingAndAnotherAddsLaunches) {
  World world;
  world.Up("--no-agent");
  world.Write("first.csv", ResultsOf(1));
  world.Write("second.csv", ResultsOf(2));
  const auto stores = [&](const std::string& rest) {
    return world.Data(kImport + rest).Rows()[0]["stored"];
  };
  EXPECT_EQ(stores("v1 first.csv"), true);
  const std::string before = world.Shell("perflab export --project p");
  EXPECT_EQ(stores("v1 first.csv"), false);
  EXPECT_EQ(world.Shell("perflab export --project p"), before);
  EXPECT_EQ(stores("v1 second.csv"), true);
  EXPECT_EQ(world.Shell("perflab export --project p --format jsonl | wc -l"), "6");
  EXPECT_EQ(world.Data("machines").Row({{"name", "m1"}})["state"], "imported");
}

TEST(Import, OneBadFileStoresNothing) {
  World world;
  world.Up("--no-agent");
  world.Write("good.csv", ResultsOf(1));
  world.Write("bad.csv", "benchmark,value\na,fast\n");
  const Outcome refused = world.Perflab(absl::StrCat(kImport, "v1 good.csv bad.csv"));
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("bad.csv:2"));
  EXPECT_EQ(world.Perflab("export --project p").status, 2);
  EXPECT_TRUE(world.Data("machines").Rows().empty());
}

TEST(Import, ReleasesAreOrderedByDateInAnySpellingOfIso8601) {
  World world;
  world.Up("--no-agent");
  world.Write("r.csv", ResultsOf(1));
  for (const char* release : {"c --date 2024-03-01T00:30:00-02:00", "a --date 2024-02-29",
                              "d --date '2024-03-01 03:00'", "b --date 20240301T010000Z"}) {
    world.Data(absl::StrCat(kImport, release, " r.csv"));
  }
  EXPECT_EQ(world.Shell(
                "perflab revisions --project p --format csv | tail -n +2 | cut -c1 | tr -d '\\n'"),
            "dcba");
  for (const char* date : {"01/02/2024", "01-02-03", "2023-02-29"}) {
    EXPECT_EQ(world.Perflab(absl::StrCat(kImport, "e r.csv --date ", date)).status, 2) << date;
  }
}

TEST(Import, StoredResultsGiveTheSameCellsAsTheFilesAndExportReadsBack) {
  World world;
  world.Up("--no-agent");
  for (const int version : {1, 2}) {
    world.Write(absl::StrCat(version, ".csv"), ResultsOf(version));
    world.Data(absl::StrCat(kImport, version, " ", version, ".csv"));
    world.Shell(absl::StrCat("perflab export --project p --revision ", version, " >", version,
                             "-back.csv"));
  }
  const auto cells = [&](const std::string& line) {
    const Outcome outcome = world.Data(line);
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("warning")));
    Json rows = outcome.Rows();
    for (Json& row : rows) {
      for (const char* name : {"machine", "configuration", "base_name", "diff_name"})
        row.erase(name);
    }
    return rows;
  };
  const Json direct = cells("compare --base 1.csv --diff 2.csv");
  EXPECT_EQ(direct.size(), 2);
  EXPECT_EQ(cells("matrix --project p --base 1 --diff 2"), direct);
  EXPECT_EQ(cells("compare --base 1-back.csv --diff 2-back.csv"), direct);
}

TEST(Import, NamesMeanWhatTheyMeanInTheCheckout) {
  World world;
  CommitScriptedSlowdown(world);
  world.Up();
  world.Write("../r.csv", ResultsOf(1));
  world.Data("run --revision HEAD --rounds 1");
  const std::string newer = world.Commit({});
  EXPECT_EQ(world.Data(absl::StrCat(kImport, "HEAD ~/r.csv")).Rows()[0]["revision"], newer);
  EXPECT_THAT(world.Shell(absl::StrCat("cd; perflab ", kImport, "HEAD r.csv 2>&1")),
              HasSubstr("where the lab last saw it"));

  world.Commit({});
  world.Shell("git tag v9");
  world.Data(absl::StrCat(kImport, "v9 ~/r.csv"));
  world.Data("run --revision v9 --rounds 1");
  EXPECT_EQ(world.Shell("perflab export --project p --revision v9 | grep -c '^work\\|^rate'"), "2");
  const Outcome matrix = world.Data("matrix --project p --base HEAD~1 --diff v9");
  EXPECT_EQ(matrix.Row({{"benchmark", "rate"}, {"machine", "m1"}})["status"], "ok");
}

TEST(Import, CarriesResultsFarLargerThanOneMessage) {
  World world;
  world.Up("--no-agent");
  world.Shell(
      "(echo benchmark,value; seq 700000 | sed s/^/long,/; seq 30000 | sed 's/.*/many-&,1/') "
      ">big.csv");
  world.Data(absl::StrCat(kImport, "1 big.csv"));
  world.Data(absl::StrCat(kImport, "2 big.csv"));
  EXPECT_EQ(world.Shell("perflab matrix --project p --base 1 --diff 2 --format csv | wc -l"),
            "30002");
  EXPECT_EQ(world.Data("matrix --project p --base 1 --diff 2 -f long").Rows()[0]["base_count"],
            700000);
}

}  // namespace
}  // namespace perflab::test
