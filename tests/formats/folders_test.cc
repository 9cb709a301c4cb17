#include "absl/strings/str_replace.h"
#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

std::vector<std::string> PathsOf(const ResultSet& reading) {
  std::vector<std::string> paths;
  paths.reserve(reading.files.size());
  for (const ResultFile& file : reading.files) paths.push_back(file.results.path);
  return paths;
}

void WriteCriterionRun(const test::Scratch& scratch, const std::string& run, int total) {
  scratch.Write("fib/" + run + "/sample.json",
                absl::StrCat(R"({"iters": [2], "times": [)", total, "]}"));
  scratch.Write("fib/" + run + "/benchmark.json", R"({"full_id": "math/fib"})");
  scratch.Write("fib/" + run + "/estimates.json", R"({"mean": {}})");
}

TEST(Folder, PassesOverWhatHarnessesLeaveWithOneWarning) {
  const test::Scratch scratch;
  scratch.Write(".benchmarks/run.json", Example("jmh.json"));
  for (const char* name : {"report.html", "report.md", "plot.svg", ".git/objects/ab",
                           "__MACOSX/x.json", "._run.json"}) {
    scratch.Write(name, Example("go.txt"));
  }
  scratch.Write("build.log", "[1/2] caf\xE9");
  scratch.Write("notes.txt", "cold machine");
  scratch.Write("settings.json", "{/* not ours */}");
  std::filesystem::resize_file(scratch.Write("trace.bin", ""), 2 * kMaxInputBytes);
  const ResultSet reading = ReadPath(scratch.path());
  EXPECT_THAT(PathsOf(reading), ElementsAre(scratch / ".benchmarks/run.json"));
  EXPECT_THAT(reading.warnings,
              ElementsAre(AllOf(HasSubstr("notes.txt, "), HasSubstr("trace.bin: passed over"))));
}

TEST(Folder, DamagedResultIsAnError) {
  const std::string whole = Example("google-benchmark.json");
  for (const std::string& damaged :
       {std::string(), std::string("{"), whole.substr(0, whole.find("},\n    {") + 1),
        Example("catch2.xml").substr(0, 200), Utf16(whole).substr(0, 301),
        Pack(Packing::kGzip, {{"x", whole}}).substr(0, 100)}) {
    const test::Scratch scratch;
    scratch.Write("a.json", whole);
    EXPECT_THAT(ErrorOf(TryPaths({scratch.path(), scratch / "a.json"})), "OK");
    const std::string path = scratch.Write("b.json", damaged);
    EXPECT_THAT(ErrorOf(TryPaths({scratch.path()})), StartsWith(path + ":"));
  }
}

TEST(Folder, WithoutResultsIsAnError) {
  const test::Scratch scratch;
  EXPECT_THAT(ErrorOf(TryPaths({scratch.path()})), HasSubstr("holds no result files"));
  scratch.Write("notes.txt", "cold machine");
  EXPECT_THAT(ErrorOf(TryPaths({scratch.path()})), HasSubstr("notes.txt: no benchmark results"));
}

TEST(Folder, FileReachedTwiceCountsOnce) {
  const test::Scratch scratch;
  const auto path = scratch.Write("a.txt", Example("go.txt"));
  scratch.Write("a.txt.gz", Pack(Packing::kGzip, {{"x", Example("go.txt")}}));
  std::filesystem::create_symlink("a.txt", scratch / "latest.txt");
  EXPECT_THAT(PathsOf(Must(TryPaths({scratch.path(), path}))), ElementsAre(path));
}

TEST(Folder, BenchmarkDotNetRunCountsOnce) {
  const test::Scratch scratch;
  const auto full = scratch.Write("App.Text-report-full.json", Example("benchmarkdotnet.json"));
  scratch.Write("App.Text-report-full-compressed.json", Example("benchmarkdotnet.json"));
  scratch.Write("App.Text-report.csv", Example("benchmarkdotnet.csv"));
  const auto other = scratch.Write("App.Zip-report.csv", Example("benchmarkdotnet.csv"));
  EXPECT_THAT(PathsOf(ReadPath(scratch.path())), ElementsAre(full, other));
}

TEST(Folder, JobsOfClassesInTwoNamespacesStayApart) {
  const std::string report = Example("benchmarkdotnet.json");
  const ResultSet reading = Must(
      Read({{{"a.json", report}}, {{"b.json", absl::StrReplaceAll(report, {{"App", "Web"}})}}}));
  EXPECT_THAT(NamesOf(reading),
              ::testing::IsSupersetOf({"App.Text.Join(N: 2): Mono", "Web.Text.Join(N: 2): Mono"}));
}

TEST(Folder, MethodsOfTwoClassesInCsvReportsStayApart) {
  const test::Scratch scratch;
  scratch.Write("App.A-report.csv", "Method,Mean,Error\nRun,1 ns,1 ns\nOwn,1 ns,1 ns\n");
  scratch.Write("App.B-report.csv", "Method,Mean,Error\nRun,2 ns,1 ns\n");
  EXPECT_THAT(NamesOf(ReadPath(scratch.path())), ElementsAre("App.A.Run", "Own", "App.B.Run"));
}

TEST(Folder, CriterionBaselinesAreReadOnlyWhenPointedAt) {
  const test::Scratch scratch;
  WriteCriterionRun(scratch, "base", 2);
  WriteCriterionRun(scratch, "main", 4);
  EXPECT_THAT(ErrorOf(TryPaths({scratch.path()})), HasSubstr("several saved baselines"));
  WriteCriterionRun(scratch, "new", 6);
  const ResultSet current = ReadPath(scratch.path());
  EXPECT_THAT(PathsOf(current), ElementsAre(scratch / "fib/new/sample.json"));
  EXPECT_THAT(current.warnings, IsEmpty());
  EXPECT_EQ(Get(ReadPath(scratch / "fib/main"), "math/fib").launches, (Launches{{2}}));
  EXPECT_EQ(Get(ReadPath(scratch / "fib/base/sample.json"), "math/fib").launches, (Launches{{1}}));
}

TEST(Folder, RawFilesReadAgainToTheSameResults) {
  const test::Scratch scratch;
  WriteCriterionRun(scratch, "base", 2);
  const ResultSet first = ReadPath(scratch / "fib/base");
  std::vector<Input> inputs;
  for (const archive::File& file : first.files[0].raw) inputs.push_back({file});
  EXPECT_EQ(MeasurementsOf(Must(Read(inputs))), MeasurementsOf(first));
}

TEST(Folder, AsvUnitsComeFromTheIndexAbove) {
  const test::Scratch scratch;
  const auto path =
      scratch.Write("rig/abc.json", R"({"commit_hash": "abc", "results": {"track_wait": 2}})");
  EXPECT_EQ(Get(ReadPath(path), "track_wait", "value").direction, Direction::kUnknown);
  scratch.Write("benchmarks.json",
                R"({"version": 2, "track_wait": {"type": "track", "unit": "ms"}})");
  EXPECT_EQ(Get(ReadPath(path), "track_wait").summary->centre, 2e6);
  EXPECT_THAT(ReadPath(scratch.path()).warnings, IsEmpty());
  scratch.Write("benchmarks.json", R"({"version": 2, )");
  EXPECT_THAT(ErrorOf(TryPaths({path})), HasSubstr("benchmarks.json:1:"));
}

TEST(Folder, WarnsOfPoolingTwoCommits) {
  const test::Scratch scratch;
  scratch.Write("1.json", Example("asv.json"));
  scratch.Write("2.json", absl::StrReplaceAll(Example("asv.json"), {{"abc", "def"}}));
  EXPECT_THAT(ReadPath(scratch.path()).warnings, ElementsAre(HasSubstr("another commit")));
}

TEST(Folder, NestedArchivesReadLikeFolders) {
  const std::string inner = Pack(
      Packing::kTarGzip, {{"./b.json.gz", Pack(Packing::kGzip, {{"x", Example("jmh.json")}})}});
  const ResultSet reading = ReadText(Pack(
      Packing::kZip, {{"m1.tgz", inner}, {"__MACOSX/._a.txt", "x"}, {"a.txt", Example("go.txt")}}));
  EXPECT_THAT(PathsOf(reading), ElementsAre("in/a.txt", "in/m1.tgz/b.json"));
  EXPECT_THAT(reading.warnings, IsEmpty());
}

TEST(Folder, NamedArchiveMustHoldResults) {
  EXPECT_THAT(ErrorOf(Read({{{"go.txt", Example("go.txt")}},
                            {{"a.zip", Pack(Packing::kZip, {{"n.txt", "x"}})}}})),
              StartsWith("a.zip: no benchmark results"));
}

}  // namespace
}  // namespace perflab::formats
