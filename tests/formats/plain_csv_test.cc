#include <utility>

#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

TEST(PlainCsv, WithoutOtherColumnsIsOneLaunchOfNanoseconds) {
  EXPECT_THAT(MeasurementsOf(ReadText("benchmark,value\na,0\na,2.5")),
              ElementsAre(Measurement{
                  .benchmark = "a", .metric = "time", .unit = "ns", .launches = {{0, 2.5}}}));
}

TEST(PlainCsv, GroupsLaunchesAndPutsTimeFirst) {
  const auto all = MeasurementsOf(ReadText(
      "benchmark,metric,launch,value\na,allocated,x,8\na,Time,y,1\na,time,x,2\na,time,y,3\n"));
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0].launches, (Launches{{1, 3}, {2}}));
  EXPECT_EQ(all[1].unit, "B");
}

TEST(PlainCsv, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& text : std::vector<std::string>{
           "\ufeffbenchmark,value,unit\r\na,1234.5,us\r\n",
           Utf16("benchmark\tvalue\tunit\r\na\t1234.5\t\u00b5s\r\n"),
           Utf16("benchmark,value,unit\na,1234.5,us\n", /*big_endian=*/true),
           "benchmark,value,unit\ra,1234.5,us\r", "benchmark;value;unit\na;1234,5;us\n",
           "sep=;\nbenchmark;value;unit\na;1.234,5;us\n",
           "benchmark,value,unit\na,\"1,234.5\",us\n", "benchmark;value;unit\na;1\u202f234,5;us\n",
           "benchmark;value;unit\na;1'234.5;us\n", "benchmark;value;unit\na;1,2345E+03;us\n",
           "Benchmark,VALUE,Units\na,1234.5,US\n",
           " benchmark , value , unit \n a , 1234.5\u00a0, us \n",
           "Results of \"May\", run 2\n\nbenchmark,value,unit\n,,\n\n# cold\na,1234.5,us\n,,\n",
           "benchmark,value,unit,note,\na,1234.5,us\n",
           "benchmark,value,unit\nbenchmark,value,unit\na,1234.5,us,,\n",
           ",unit,value,benchmark\n0,us,1234.5,a\n",
           "benchmark\tnote\tvalue\tunit\na\t\t1234.5\tus\n", "benchmark,value\na,1234.5 us\n",
           "benchmark,Value (us)\na,1234.5\n"}) {
    const ResultSet reading = ReadText(text);
    EXPECT_EQ(Get(reading, "a").launches, (Launches{{1234500}})) << text;
    EXPECT_THAT(reading.warnings, IsEmpty()) << text;
  }
}

TEST(PlainCsv, QuotesKeepWhatIsInsideAndPaddingOutsideGoes) {
  const ResultSet reading =
      ReadText("benchmark,value\n\t\"a, \"\"b\"\"\" ,1\n c  d\t, \"2\"\n\"\"\"\"\"\",3");
  EXPECT_EQ(Get(reading, "a, \"b\"").launches, (Launches{{1}}));
  EXPECT_EQ(Get(reading, "c  d").launches, (Launches{{2}}));
  EXPECT_EQ(Get(reading, "\"\"").launches, (Launches{{3}}));
  for (const std::string row : {R"(a"b,1)", R"("a"b,1)", R"("a" "b",1)", R"("a"",1)"}) {
    EXPECT_THAT(ErrorOf(TryText("benchmark,value\n" + row)),
                StartsWith("in:2: a quote is out of place"));
  }
}

TEST(PlainCsv, OtherValuesSettleAnAmbiguousOne) {
  EXPECT_EQ(Get(ReadText("benchmark;value\na;1.234\na;0,5\n"), "a").launches,
            (Launches{{1234, 0.5}}));
  EXPECT_EQ(Get(ReadText("benchmark;value\na;1,234\na;0.5\n"), "a").launches,
            (Launches{{1234, 0.5}}));
  EXPECT_EQ(Get(ReadText("benchmark,value\na,1.234\n"), "a").launches, (Launches{{1.234}}));
}

TEST(PlainCsv, SaysWhenItTakesACommaForADecimalMark) {
  const ResultSet reading = ReadText("benchmark;value\na;1,234\na;2,500\n");
  EXPECT_EQ(Get(reading, "a").launches, (Launches{{1.234, 2.5}}));
  EXPECT_THAT(reading.warnings, ElementsAre(StartsWith("in:2: the comma in \"1,234\"")));
}

TEST(PlainCsv, RefusesWhatItCouldMisread) {
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"benchmark,value\na,\"1,234\"\n",
            "in:2: the value \"1,234\" is ambiguous; write 1234 for thousands or 1,2340 for "
            "decimals"},
           {"benchmark;value\na;1.234\n", "in:2: the value \"1.234\" is ambiguous"},
           {"benchmark,value\na,1,5\n", "in:2: the row has 3 cells"},
           {"benchmark,value\n\"a,1\nb,2\n\"c\",3\n", "in:2: a quote is out of place"},
           {"benchmark,value\na,1\n\"b,2", "in:3: a quote is out of place"},
           {"benchmark,value\n\"a\nb\",1\nc\n", "in:4: \"c\" has no value"},
           {"benchmark,value\na,1:30\n", "in:2: the value \"1:30\" is not a number"},
           {"benchmark,value\na,12 34\n", "in:2: the value \"12 34\" is not a number"},
           {"benchmark,value\na,0x10\n", "in:2: the value \"0x10\" is not a number"},
           {"benchmark,value\na,1m30s\n", "in:2: the value \"1m30s\" is not a number"},
           {"benchmark,value\n,1\n", "in:2: a benchmark has no name"},
           {"benchmark,value,Value\na,1,2\n", "in:1: two columns are called \"value\""},
           {"benchmark,value,unit\na,1,ms\nb,2\n", "in:3: the value has no unit"},
           {"benchmark,value,unit\na,1 s,ms\n", "in:2: the value is in \"s\""},
           {"benchmark,value,unit\na,1,ms\na,2,B\n",
            R"(in:3: "time" of "a" is in "B" here but in "ns")"},
           {"benchmark,value,metric,unit\na,1,time,m\n", "in:2: \"m\" is not a unit of time"},
           {"benchmark,value,direction\na,1,up\n", "in:2: the direction \"up\" should be one of"},
           {"benchmark,value,revision\na,1,x\na,1,y\n",
            R"(in:3: the column revision holds both "x" and "y")"},
           {"benchmark,value,machine\na,1,x\nb,1,y\n", "in:3: the column machine holds both"},
           {"benchmark,value,os\na,1,linux\na,1,\na,1,macos\n", "in:4: the column os holds both"},
           {"benchmark,value,configuration\na,1,\na,1,y\n",
            "in:2: the column configuration holds both"}}) {
    EXPECT_THAT(ErrorOf(TryText(text)), StartsWith(error));
  }
}

TEST(PlainCsv, WarnsOfWhatMayBeMeantOtherwise) {
  for (const auto& [text, warning] : std::vector<std::pair<std::string, std::string>>{
           {"benchmark,size,value\na,1,1\nb,1,1\na,2,4\na,3,9\n",
            R"(in:4: the column "size" is not read, so rows of "a")"},
           {"benchmark,value\nsort,1\nSort,2\nSort,3\n", R"(in:3: "Sort" looks like "sort")"},
           {"benchmark,value\n\u00e9 a,1\ne\u0301\u00a0a,2\n", "in:3: "},
           {"benchmark,metric,value\na,rss,1\na,RSS,2\n", R"(in:3: "RSS" looks like "rss")"},
           {"benchmark,launch,value\na,1,1\na,,2\n", "in:3: the launch is empty"},
           {"benchmark,value\na,1\nb,2\nTotal,3\n", R"(in:4: "Total" is the sum)"}}) {
    EXPECT_THAT(ReadText(text).warnings, ElementsAre(StartsWith(warning)));
  }
}

TEST(PlainCsv, IsSilentOnColumnsThatCannotHoldAParameter) {
  const ResultSet reading = ReadText(
      ",benchmark,team,Iteration,launch,pid,value\n"
      "0,a,x,1,1,70,1\n1,a,x,2,1,70,1\n2,a,x,1,2,71,1\n3,total,y,1,1,72,9\n");
  EXPECT_THAT(reading.warnings, IsEmpty());
}

TEST(PlainCsv, HonoursTheColumnsOfAnExport) {
  const ResultSet reading = ReadText(
      "revision,os,os_version,arch,processor,benchmark,metric,unit,direction,status,kind,value\n"
      "r,linux,Debian 12,x64,Chip,'=a,score,pt,higher,ok,summary,-3\n"
      "r,linux,Debian 12,x64,Chip,b,time,ns,lower,skipped,,\n");
  EXPECT_EQ(
      Get(reading, "=a", "score"),
      (Measurement{
          "=a", "", "score", "pt", Direction::kHigherIsBetter, Outcome::kOk, "", {}, Summary{-3}}));
  EXPECT_EQ(Get(reading, "b").outcome, Outcome::kSkipped);
  EXPECT_EQ(reading.files[0].results.facts, (Facts{"", "linux", "Debian 12", "x64", "Chip"}));
}

}  // namespace
}  // namespace perflab::formats
