#include "absl/strings/str_replace.h"
#include "formats/files/dotnet_paths.h"
#include "formats/files/read.h"
#include "tests/formats/dotnet_examples.h"

namespace perflab::formats {
namespace {

constexpr const char* kLabJoin = "App.Text.Join(N: 2)";

std::string LabReport(absl::string_view from = "", absl::string_view to = "") {
  return absl::StrReplaceAll(Example("dotnet-perf-lab.json"), {{from, to}});
}

std::string LabReportOfJoin(absl::string_view results) {
  return absl::StrCat(R"({"build": null, "os": null, "run": null, "tests": [{
      "name": "App.Text.Join", "counters": [{"name": "Duration of single invocation",
      "defaultCounter": true, "metricName": "ns", "results": [)",
                      results, "]}]}]}");
}

std::vector<std::string> FileNamesRead(const ResultSet& reading) {
  std::vector<std::string> names;
  names.reserve(reading.files.size());
  for (const ResultFile& file : reading.files)
    names.push_back(std::filesystem::path(file.results.path).filename().string());
  return names;
}

TEST(DotNetLab, AMicrobenchmarkHasTheMetricsOfBenchmarkDotNetsReport) {
  const ResultSet lab = ReadText(LabReport());
  const ResultSet own = ReadText(Example("benchmarkdotnet.json"));
  EXPECT_THAT(lab.warnings, IsEmpty());
  EXPECT_EQ(Get(lab, kLabJoin).launches, (Launches{{10.5, 12.5}}));
  for (const absl::string_view metric : {kAllocated, kGen0}) {
    Measurement expected = Get(own, NamesOf(own)[0], metric);
    expected.benchmark = kLabJoin;
    expected.variant = "";
    EXPECT_EQ(Get(lab, kLabJoin, metric), expected) << metric;
  }
  EXPECT_EQ(Get(lab, kLabJoin, "Hits/Op").direction, Direction::kHigherIsBetter);
  EXPECT_THROW(Get(lab, kLabJoin, kGen1), std::runtime_error);
  EXPECT_THROW(Get(lab, kLabJoin, "Overhead invocation"), std::runtime_error);
  EXPECT_EQ(lab.files[0].results.facts,
            (Facts{"BOX-7", "windows", "Windows 10.0.22631", "x86", "", 0}));
}

TEST(DotNetLab, AnIterationsLengthIsInNanosecondsWhateverItsLabelAndHasNoDirection) {
  const ResultSet lab = ReadText(LabReport());
  EXPECT_EQ(Get(lab, kLabJoin, "Duration").launches, (Launches{{21, 25}}));
  EXPECT_EQ(Get(lab, kLabJoin, "Duration").direction, Direction::kUnknown);
  EXPECT_EQ(Get(lab, kLabJoin, "Operations").direction, Direction::kUnknown);
}

TEST(DotNetLab, EachResultOfAScenarioIsALaunch) {
  const ResultSet lab = ReadText(LabReport());
  EXPECT_EQ(Get(lab, "Console").launches, (Launches{{40e6}, {42.5e6}}));
  EXPECT_EQ(Get(lab, "Console", "ILLink Time").launches, (Launches{{2e9}}));
  EXPECT_EQ(Get(lab, "Console", "Time on Thread Diff").launches, (Launches{{-1.5}, {2}}));
  EXPECT_EQ(Get(lab, "Console", "Time on Thread Diff").unit, "ms");
}

TEST(DotNetLab, EachSizeOnDiskIsABenchmark) {
  const ResultSet lab = ReadText(LabReport());
  EXPECT_EQ(Get(lab, "Publish", "size").launches, (Launches{{8192}}));
  EXPECT_EQ(Get(lab, "Publish/pub/app.dll", "size").unit, kBytes);
  EXPECT_EQ(Get(lab, "Publish/Publish - Count", "count").launches, (Launches{{2}}));
}

TEST(DotNetLab, ACombinedReportHoldsEveryTest) {
  const ResultSet lab =
      ReadText(absl::StrCat("[", LabReport(), ",\n[", LabReportOfJoin("3"), "]]"));
  EXPECT_EQ(Get(lab, "App.Text.Join").launches, (Launches{{3}}));
  EXPECT_EQ(Get(lab, "Console").launches.size(), 2);
  EXPECT_THAT(lab.warnings, ElementsAre(HasSubstr("is of another machine, commit")));
}

TEST(DotNetLab, BadCountersAreErrorsWithAPlace) {
  EXPECT_THAT(ErrorOf(TryText(LabReport("12.5]", "\"slow\"]"))), StartsWith("in:4: "));
  EXPECT_THAT(ErrorOf(TryText(LabReport("Hits/Op", "Allocated"))),
              StartsWith("in:11: the counter \"Allocated\" appears twice"));
  EXPECT_THAT(ErrorOf(TryText(LabReport("Better\": true", "Better\": 1"))),
              StartsWith("in:7: \"higherIsBetter\" should be true or false"));
  EXPECT_THAT(ErrorOf(TryText(absl::StrCat("[", LabReport(), ", {}]"))),
              HasSubstr("\"tests\" is missing"));
  EXPECT_EQ(Get(ReadText(LabReportOfJoin("")), "App.Text.Join").outcome, Outcome::kFailed);
}

TEST(DotNetLab, AFolderCountsEachRunOnce) {
  const test::Scratch scratch;
  const std::string same_run = LabReportOfJoin("100, 100.1, 100.2, 100.3, 100.4");
  scratch.Write("App.Text-perf-lab-report.json", same_run);
  scratch.Write("App.Text-report.csv", Example("benchmarkdotnet.csv"));
  scratch.Write("0-combined-perf-lab-report.json", "[" + same_run + "]");
  EXPECT_THAT(FileNamesRead(ReadPath(scratch.path())),
              ElementsAre("App.Text-perf-lab-report.json"));

  const auto packed = scratch.Write(
      "bdn-artifacts.zip", Pack(Packing::kZip, {{"App.Text-report-full.json", FullReport({})},
                                                {"App.Text-perf-lab-report.json", same_run}}));
  EXPECT_THAT(FileNamesRead(ReadPath(scratch.path())), ElementsAre("App.Text-report-full.json"));
  const auto copy = scratch.Write("copy.zip", Pack(Packing::kZip, {{"lab.json", same_run}}));
  EXPECT_THAT(FileNamesRead(Must(TryPaths({packed, copy}))),
              ElementsAre("App.Text-report-full.json"));

  scratch.Write("later-perf-lab-report.json", LabReportOfJoin("100, 100.1, 100.2, 100.3, 100.5"));
  EXPECT_THAT(FileNamesRead(ReadPath(scratch.path())),
              ElementsAre("App.Text-report-full.json", "later-perf-lab-report.json"));
}

TEST(DotNetLab, AReportWithoutTestsCostsItsFolderNothing) {
  const test::Scratch scratch;
  scratch.Write("A-perf-lab-report.json", LabReportOfJoin("1"));
  scratch.Write("Blank-perf-lab-report.json", "");
  const auto failed = scratch.Write("Failed-perf-lab-report.json",
                                    R"({"tests": [], "run": {}, "os": {}, "build": {}})");
  const ResultSet reading = ReadPath(scratch.path());
  EXPECT_THAT(NamesOf(reading), ElementsAre("App.Text.Join"));
  EXPECT_THAT(reading.warnings, ElementsAre(HasSubstr("Failed-perf-lab-report.json: no test")));
  EXPECT_THAT(ErrorOf(TryPaths({failed})), HasSubstr("no benchmark in this dotnet-perf-lab file"));
}

TEST(DotNetPaths, AMonthlyRunsNameGivesItsDeviceAndVersion) {
  const DotNetOrigin origin = DotNetOriginOf(
      "Runs/net7.0/Ann/a.tar.gz/arm64-2022-04-29-09-30-My-net5-Pi-net7.0-rc1/r.json");
  EXPECT_EQ(origin.version, "net7.0-rc1");
  EXPECT_EQ(origin.device, "my-net5-pi");
  EXPECT_EQ(origin.upload, "Runs/net7.0/Ann/a.tar.gz");
  EXPECT_THAT(origin.owner, ElementsAre("runs", "ann"));
  EXPECT_THAT(origin.tags, ElementsAre("a", "my-net5-pi"));
  EXPECT_EQ(DotNetOriginOf("2022-03-02-10-00-nativeaot6.0/r.json").monthly_run,
            "2022-03-02-10-00-nativeaot6.0/r.json");
}

TEST(DotNetPaths, TheInnermostVersionCountsUnlessItIsOnlyABuildsFolder) {
  EXPECT_EQ(DotNetOriginOf("net7.0-rc1/ann/old_net60.zip/r.json").version, "net6.0");
  EXPECT_EQ(DotNetOriginOf("net7.0-rc1/ann/a.zip/Release/net7.0/r.json").version, "net7.0-rc1");
  EXPECT_EQ(DotNetOriginOf("nativeaot7.0/ann/a.zip/net7.0/r.json").version, "nativeaot7.0");
  EXPECT_EQ(DotNetOriginOf("net7.0-rc1/x64-2022-11-11-10-00-net7.0/r.json").version, "net7.0");
  EXPECT_EQ(DotNetOriginOf("planet9/net6.0.json").version, "");
  EXPECT_EQ(DotNetVersionNamed("net10"), "net10.0");
  EXPECT_EQ(DotNetVersionNamed(".NET 7 Preview 3"), "net7.0-preview3");
  EXPECT_EQ(DotNetVersionNamed("m1-net7.0"), "");
}

TEST(MonthlyRuns, AreNotPooledAcrossVersionsOrMachines) {
  const Member first = MonthlyArchive("", "x64-2022-03-01-10-00-pi-net6.0", {});
  const auto with = [&](const std::string& name, const DotNetRun& run,
                        const ReadOptions& rules = {}) {
    const std::string zip = Pack(Packing::kZip, {first, MonthlyArchive("", name, run)});
    return ErrorOf(Read({{{"in.zip", zip}}}, "", rules));
  };
  EXPECT_EQ(with("x64-2022-03-02-10-00-pi-net6.0", {101}), "OK");
  EXPECT_THAT(with("x64-2022-03-02-10-00-pi-net7.0", {}),
              HasSubstr("ran on \"net7.0\" here but on \"net6.0\" in in.zip/"));
  EXPECT_THAT(with("x64-2022-03-02-10-00-nuc-net6.0", {}), HasSubstr("ran on \"nuc\""));
  EXPECT_THAT(with("x86-2022-03-02-10-00-pi-net6.0", {.arch = "X86"}), HasSubstr("on \"x86\""));
  EXPECT_EQ(with("x64-2022-03-02-10-00-pi-net7.0", {}, {.allow_mixed_platforms = true}), "OK");
}

TEST(MonthlyRuns, KeepAnAllocationThatIsOnlyAmongTheMetrics) {
  const ResultSet reading = ReadText(absl::StrReplaceAll(
      FullReport({}), {{R"("Statistics")", R"("Memory": {"TotalOperations": 8}, "Metrics": [
          {"Value": 3, "Descriptor": {"Id": "Gen0Collects"}},
          {"Value": 536, "Descriptor": {"Id": "Allocated Memory"}}], "Statistics")"}}));
  EXPECT_EQ(Get(reading, "App.Text.Join", kAllocated).summary, Summary{536});
}

TEST(MonthlyRuns, CountOnceBesideTheirUnpackedFolder) {
  const test::Scratch scratch;
  const std::string name = "x64-2022-03-01-10-00-net6.0";
  scratch.Write(name + ".tar.gz", MonthlyArchive("", name, {}).bytes);
  scratch.Write(name + "/App.Text-report-full.json", FullReport({}));
  EXPECT_EQ(ReadPath(scratch.path()).files.size(), 1);
}

TEST(MonthlyRuns, APathMayLeadIntoAnArchive) {
  const test::Scratch scratch;
  const std::string name = "x64-2022-03-01-10-00-net7.0";
  const auto zip = scratch.Write(
      "all.zip", Pack(Packing::kZip, {MonthlyArchive("net7.0/ann/", name, {70}),
                                      MonthlyArchive("net7.0-rc1/ann/", name + "-rc1", {71})}));
  const auto run = zip / "net7.0/ann" / (name + ".tar.gz");
  for (const auto& path : {zip / "net7.0", zip / "net7.0/ann/", run, run / name,
                           run / name / "App.Text-report-full.json"}) {
    const ResultSet reading = Must(TryPaths({path, path}));
    ASSERT_EQ(reading.files.size(), 1) << path;
    EXPECT_EQ(Get(reading, "App.Text.Join").launches[0][0], 70) << path;
  }
  EXPECT_THAT(ErrorOf(TryPaths({zip / "net7"})), HasSubstr("has no such result file or folder"));
}

}  // namespace
}  // namespace perflab::formats
