#include "absl/strings/str_split.h"
#include "tests/end_to_end/world.h"
#include "tests/formats/dotnet_examples.h"
#include "tests/support/table.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

void WriteSides(const World& world, const std::string& name) {
  for (const auto& [side, value] : {std::pair("base", 100), std::pair("diff", 200)}) {
    std::string csv = "benchmark,launch,value\n";
    for (int launch = 0; launch < 6; ++launch)
      absl::StrAppend(&csv, name, ",", launch, ",", value + launch, "\n");
    world.Write(absl::StrCat("in/m1-", side, "/results.csv"), csv);
  }
}

TEST(Files, CsvHasTheContractsColumnsAndNothingButRows) {
  const World world;
  WriteSides(world, "sort");
  const Outcome compared = world.Perflab(
      "compare -b in/m1-base -d in/m1-diff -t 10% -n 1ns -f 's*' --stats --top 5 --full-id "
      "--ratio-only --csv copy.csv --format csv");
  EXPECT_THAT(
      compared.out,
      testing::MatchesRegex("benchmark,metric,unit,machine,configuration,os,arch,processor,verdict,"
                            "inconclusive,status,"
                            "basis,base,diff,ratio,ratio_low,ratio_high,[^\n]*\n"
                            "sort,time,ns,,,,,,Slower,false,ok,launches,102.5,202.5,0.50[^\n]*\n"));
  EXPECT_EQ(Contents(world.repository() / "copy.csv"), compared.out);
  EXPECT_THAT(compared.err, HasSubstr("Totals by namespace"));
  EXPECT_THAT(
      world.Perflab("show in/m1-base --format csv").out,
      testing::MatchesRegex("benchmark,metric,unit,samples,median,.*\nsort,time,ns,6,102.5,.*"));
}

TEST(Files, CsvIsWrittenThroughLinksAndPipesAndNeverOverAnInput) {
  const World world;
  WriteSides(world, "sort");
  const std::string compare = "compare -b in/m1-base/results.csv -d in/m1-diff --csv ";
  world.Shell(absl::StrCat("echo old >target; ln -s target link; mkfifo pipe; perflab ", compare,
                           "link; test -L link; cat pipe >piped & perflab ", compare,
                           "pipe; wait; test -p pipe"));
  EXPECT_THAT(Contents(world.repository() / "target"), HasSubstr("Slower"));
  EXPECT_THAT(Contents(world.repository() / "piped"), HasSubstr("Slower"));
  for (const char* bad : {"in/m1-base/results.csv", "no/such.csv", "in", "-"}) {
    const Outcome refused = world.Perflab(compare + bad);
    EXPECT_EQ(refused.status, 2) << bad;
    EXPECT_EQ(refused.out, "") << bad;
  }
}

TEST(Files, SaysWhatCouldNotBeCompared) {
  const World world;
  world.Write("a.csv", "benchmark,value,unit,status\nrate,1,ops/s,\nbroken,,,failed\nlink,8,Mb,\n");
  world.Write("b.csv", "benchmark,value,unit,status\nrate,1,MB/s,\nbroken,,,failed\n");
  const std::string table = world.Perflab("compare -b a.csv -d b.csv").out;
  for (const char* said :
       {"Removed", "Added", "mixed units", "failed on both sides", "nothing was compared", " Mb"}) {
    EXPECT_THAT(table, HasSubstr(said));
  }
}

TEST(Files, AZipOfMonthlyDotNetRunsIsShownComparedAndImportedWithoutUnpacking) {
  using formats::MonthlyArchive;
  World world;
  world.Write(
      "runs.zip",
      formats::Pack(formats::Packing::kZip,
                    {MonthlyArchive("Runs/net6.0/ann/", "x64-2022-03-01-10-00-net6.0", {100}),
                     MonthlyArchive("Runs/net7.0/ann/", "x64-2022-11-11-10-00-net7.0", {200}),
                     MonthlyArchive("Runs/net6.0/bob/", "x64-2022-03-02-10-00-net6.0", {300}),
                     MonthlyArchive("Runs/net7.0/bob/", "x64-2022-11-12-10-00-net7.0", {150})}));
  const Outcome matrix = world.Data("matrix --input runs.zip --base net6.0 --diff net7.0");
  EXPECT_EQ(matrix.Row({{"machine", "ann"}})["verdict"], "Slower");
  EXPECT_EQ(matrix.Row({{"machine", "bob"}})["verdict"], "Faster");
  EXPECT_EQ(world.Data("show runs.zip").Rows().size(), 4);
  EXPECT_EQ(world.Data("compare -b runs.zip/Runs/net6.0/bob -d runs.zip/Runs/net7.0/bob")
                .Rows()[0]["diff"],
            150.2);

  world.Up("--no-agent");
  const std::string import = "import --project p --machine ann --revision net6.0 runs.zip";
  EXPECT_THAT(world.Perflab(import).err, HasSubstr("ran on \"net7.0\" here but on \"net6.0\""));
  EXPECT_EQ(world.Data(import + "/Runs/net6.0/ann").Rows().size(), 1);
}

TEST(Files, MatrixPairsFoldersAndArchivesAndShowsALoneSide) {
  const World world;
  WriteSides(world, "sort");
  world.Shell(
      "cd in; tar czf m2-base.tar.gz m1-diff; cp -r m1-base m2-diff; cp -r m1-base m3-base");
  const Outcome matrix = world.Data("matrix --input in --base base --diff diff");
  EXPECT_EQ(matrix.Row({{"machine", "m1"}})["verdict"], "Slower");
  EXPECT_EQ(matrix.Row({{"machine", "m2"}})["verdict"], "Faster");
  EXPECT_EQ(matrix.Row({{"machine", "m3"}})["status"], "skipped");
  EXPECT_EQ(world.Perflab("matrix --input in --base old --diff new").status, 2);
}

TEST(Files, AHostileNameStaysTextInEveryFormat) {
  const World world;
  WriteSides(world, "\"=a|b<i>,\"\"@c\x1b[2J\"");
  const auto in = [&](const std::string& format) {
    return world.Perflab("matrix --input in --base base --diff diff --format " + format);
  };
  EXPECT_EQ(in("json").Rows()[0]["benchmark"], "=a|b<i>,\"@c\x1b[2J");
  EXPECT_THAT(in("csv").out, HasSubstr("\n\"'=a|b<i>,\"\"@c"));
  EXPECT_THAT(in("table").out, HasSubstr("=a|b<i>,\"@c\\x1b[2J"));
  const std::string markdown = in("markdown").out;
  EXPECT_THAT(markdown, HasSubstr("Slower"));
  for (const char* markup : {"a|b", "b<i>", "@c", "\x1b"})
    EXPECT_THAT(markdown, testing::Not(HasSubstr(markup)));
}

TEST(Files, JoinsTheJobsOfOneReport) {
  const World world;
  world.Write(
      "report.csv",
      "Method,Job,Mean,Error\nSort,Mono,30 ns,1 ns\nSort,Net6,10 ns,1 ns\nSort,Net7,5 ns,1 ns\n");
  const Outcome joined = world.Data("compare --join --base report.csv --baseline t6");
  EXPECT_EQ(joined.Row({{"diff_name", "Mono"}})["mean_ratio"], 3);
  EXPECT_EQ(joined.Row({{"diff_name", "Net7"}})["mean_ratio"], 0.5);
}

TEST(Files, EveryCommandsHelpHasAnExample) {
  const World world;
  const Words commands = absl::StrSplit(
      world.Shell(R"(perflab --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\) .*/\1/p')"), '\n');
  EXPECT_GE(commands.size(), 15);
  for (const std::string& command : commands) {
    EXPECT_THAT(world.Perflab(command + " --help").out,
                testing::ContainsRegex("Examples?:\n  perflab " + command));
  }
}

TEST(Files, SixRealPlatformsGiveThePublishedGeometricMeans) {
  SKIP_WITHOUT_REAL_DATA();
  const World world;
  const Outcome matrix = world.Data(
      "matrix --input $DATA/results/cross-platform --base base --diff diff --metric time");
  const Json rows = matrix.Rows();
  for (TableRow& expected :
       SimpleTable(RealData() / "results/cross-platform/expected-geomeans.csv")) {
    const double factor = std::stod(expected["published"]);
    const double published =
        absl::StrContains(expected["published"], "faster") ? factor : 1 / factor;
    std::map<std::string, int> statuses;
    for (const Json& row : rows) {
      if (row["machine"] != expected["machine"]) continue;
      ++statuses[row["status"]];
      ASSERT_NEAR(row["geometric_mean"].get<double>() / published, 1, 0.01) << row;
    }
    EXPECT_EQ(statuses["ok"], std::stoi(expected["common"]));
    EXPECT_EQ(statuses["removed"], std::stoi(expected["base_only"]));
    EXPECT_EQ(statuses["added"], std::stoi(expected["diff_only"]));
  }
  EXPECT_THAT(matrix.Row({{"benchmark", "nbody"}, {"machine", "linux-xeon"}})["processor"]
                  .get<std::string>(),
              HasSubstr("Xeon"));
  EXPECT_EQ(matrix.Row({{"benchmark", "nbody"}, {"os", "windows"}, {"arch", "x86"}})["machine"],
            "windows-x86");
}

}  // namespace
}  // namespace perflab::test
