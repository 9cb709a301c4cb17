#include "tests/dotnet/dotnet.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

constexpr const char* kEveryKind = R"(
public class Arrays {
  [Params(8, 1000)] public int Length;
  [Benchmark] public byte[] Make() => new byte[Length];
}
public class Odd {
  [Benchmark] public int Throws() => throw new InvalidOperationException("out of tea");
  [Benchmark, Arguments("a \"b\", $c *")] public int Größe(string text) => text.Length;
}
[Never] public class Left { [Benchmark] public int Skipped() => throw new Exception("it ran"); }
public class Never : FilterConfigBaseAttribute {
  public Never() : base(new BenchmarkDotNet.Filters.SimpleFilter(_ => false)) {}
}
[GenericTypeArguments(typeof(byte[])), GenericTypeArguments(typeof(KeyValuePair<int, string>))]
public class Generic<T> { [Benchmark] public T[] Make() => new T[2]; }
public class Outer {
  [InProcess] public class Inside { [Benchmark] public object Make() => new object(); }
})";

struct Version {
  const char* name;
  const char* number;
};

class EveryVersion : public testing::TestWithParam<Version> {};

TEST_P(EveryVersion, WhatInitWritesMeasuresEveryKindOfBenchmarkWithOneBuild) {
  SKIP_WITHOUT_DOTNET();
  World world(kDotNetPatience);
  // Like the .NET team's own program, this one fails when nothing has run.
  world.Commit({{"bench/My Bench.csproj", ProjectFile(GetParam().number, kSdksFramework)},
                {"bench/Program.cs",
                 SourceFile("return System.Linq.Enumerable.Any(BenchmarkSwitcher.FromAssembly("
                            "typeof(Program).Assembly).Run(args)) ? 0 : 1;",
                            kEveryKind)}});
  // A solution above the agent's folder must not lead BenchmarkDotNet to another checkout.
  world.Shell("touch ~/other.sln; cd bench; perflab init --project p");
  ShortenLaunches(world, "bench/perflab.toml");
  world.Up();
  const Outcome run =
      world.Perflab("run -c bench/perflab.toml --revision HEAD --rounds 1 --format json");

  std::map<std::string, std::string> statuses;
  for (const Json& row : run.Rows()) {
    if (row["metric"] == "time") statuses[row["benchmark"]] = row["status"];
  }
  using testing::Pair;
  EXPECT_THAT(statuses,
              testing::UnorderedElementsAre(
                  Pair("App.Arrays.Make(Length: 8)", "ok"),
                  Pair("App.Arrays.Make(Length: 1000)", "ok"), Pair("App.Odd.Throws", "failed"),
                  Pair(testing::StartsWith("App.Odd.Größe(text: \"a "), "ok"),
                  Pair("App.Generic<Byte[]>.Make", "ok"),
                  Pair("App.Generic<KeyValuePair<Int32, String>>.Make", "ok"),
                  Pair("App.Outer+Inside.Make", "ok")))
      << run.err;
  // Each case is the one that its name says, though it runs from a build of them all.
  const auto allocated = [&](const std::string& benchmark) {
    return run.Row({{"benchmark", benchmark}, {"metric", "allocated"}})["diff"];
  };
  EXPECT_EQ(allocated("App.Arrays.Make(Length: 8)"), 32);
  EXPECT_EQ(allocated("App.Arrays.Make(Length: 1000)"), 1024);
  EXPECT_EQ(allocated("App.Generic<Byte[]>.Make"), 40);
  EXPECT_EQ(allocated("App.Generic<KeyValuePair<Int32, String>>.Make"), 56);
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("InvalidOperationException: out of tea"));
  const std::string log = world.Shell("perflab logs 1");
  EXPECT_EQ(CountOf(log, "== round"), 6);
  EXPECT_EQ(CountOf(log, kGeneratedBuild), 1) << log;
  // Whatever a job started has its folder in its environment.
  EXPECT_EQ(world.Shell("grep -ls \"GIT_CEILING_DIRECTORIES=$HOME\" /proc/[0-9]*/environ || true"),
            "");
}

INSTANTIATE_TEST_SUITE_P(BenchmarkDotNet, EveryVersion,
                         testing::Values(Version{"Oldest", "0.12.1"}, Version{"Newest", "0.15.8"},
                                         Version{"Preview", "0.16.0-preview.2"}),
                         [](const auto& version) { return version.param.name; });

TEST(BenchmarkDotNet, AProgramThatIgnoresItsArgumentsRunsWholeWithAHint) {
  SKIP_WITHOUT_DOTNET();
  World world(kDotNetPatience);
  // The second call asks at the console which benchmarks to run.
  world.Commit({{"Bench.csproj", ProjectFile("0.14.0", kSdksFramework)},
                {"Program.cs",
                 SourceFile("BenchmarkRunner.Run<One>(); "
                            "BenchmarkSwitcher.FromTypes(new[] { typeof(Two) }).Run(); return 0;",
                            R"(
[DryJob, MemoryDiagnoser] public class One { [Benchmark] public byte[] Make() => new byte[100]; }
[DryJob] public class Two { [Benchmark] public object Make() => new object(); })")}});
  world.Shell("perflab init --project p");
  // What a script leaves running must not keep a launch from ending.
  world.Write("start.sh", "sleep 3600 &\nexec dotnet \"$@\"\n");
  world.Shell(
      R"(sed -i 's|"dotnet", "bin|"sh", "start.sh", "bin|' perflab.toml; grep -q start.sh perflab.toml)");
  world.Commit({});
  world.Up();
  const Outcome run = world.Data("run --base HEAD --diff HEAD --rounds 2");
  for (const char* benchmark : {"App.One.Make", "App.Two.Make"})
    EXPECT_GT(run.Row({{"benchmark", benchmark}, {"metric", "time"}, {"status", "ok"}})["diff"], 0);
  EXPECT_EQ(CountOf(run.err, "runs it whole; have its program pass on its arguments"), 1)
      << run.err;
  const std::string log = world.Shell("perflab logs 1");
  EXPECT_EQ(CountOf(log, "== round"), 4);
  EXPECT_EQ(CountOf(log, kGeneratedBuild), 2) << log;
}

TEST(BenchmarkDotNet, ACaseThatDoesNotCompileFailsAloneWithTheCompilersError) {
  SKIP_WITHOUT_DOTNET();
  const World world(kDotNetPatience);
  // Only the generated code calls the method.
  world.Commit({{"Bench.csproj", ProjectFile("0.15.8", kSdksFramework)},
                {"Program.cs", SourceFile(kPassesArguments, R"(
public class Old { [Benchmark, Obsolete("use New", true)] public object Make() => new object(); }
public class New { [Benchmark] public object Make() => new object(); })")}});
  world.Shell("perflab init --project p");
  ShortenLaunches(world);
  const Outcome run = world.Perflab("run --local --revision HEAD --rounds 1 --format json");
  run.Row({{"benchmark", "App.New.Make"}, {"metric", "time"}, {"status", "ok"}});
  run.Row({{"benchmark", "App.Old.Make"}, {"metric", "time"}, {"status", "failed"}});
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, testing::ContainsRegex("did not build: error CS0619: .* 'use New'"));
}

TEST(BenchmarkDotNet, MoreWorkIsExplainedByItsMethod) {
  SKIP_WITHOUT_DOTNET();
  const World world(kDotNetPatience);
  const std::string source = SourceFile(kPassesArguments, R"(
public class Sums {
  const System.Runtime.CompilerServices.MethodImplOptions Apart = System.Runtime.CompilerServices.MethodImplOptions.NoInlining;
  [System.Runtime.CompilerServices.MethodImpl(Apart)] static long Mix(int steps) { long sum = 0; for (var at = 0; at < steps; at++) sum = sum * 31 + at; return sum; }
  [System.Runtime.CompilerServices.MethodImpl(Apart)] static long Check(int steps) { long sum = 0; for (var at = 0; at < 1 * steps; at++) sum = sum * 17 + at; return sum; }
  [Benchmark] public long All() => Mix(2000) + Check(2000);
})");
  world.Commit({{"App.csproj", ProjectFile("0.15.8", kSdksFramework)}, {"Program.cs", source}});
  world.Shell("perflab init --project p");
  world.Commit({});
  world.Write("Program.cs", absl::StrReplaceAll(source, {{"1 * steps", "8 * steps"}}));
  const Outcome found =
      world.Perflab("explain --local --base HEAD --diff . --filter '*All' --rounds 6");
  EXPECT_THAT(found.out,
              testing::ContainsRegex("^App.Sums.All takes [^\n]* more work in App.Sums.Check"))
      << found.err;
  EXPECT_THAT(found.out, HasSubstr("at < 8 * steps"));
}

TEST(BenchmarkDotNet, TheExamplesSlowdownLeadsToItsMethodJitDiffAndAllocation) {
  SKIP_WITHOUT_DOTNET();
  const World world(kDotNetPatience);
  world.Shell("$EXAMPLES/make-repository.sh . 0 0 dotnet");
  const Outcome found = world.Perflab("bisect --local --good HEAD~1 --bad HEAD --filter '*LookUp'");
  EXPECT_EQ(found.status, 0) << found.err;
  EXPECT_THAT(found.out, HasSubstr(world.Shell("git rev-parse HEAD")));
  // Whether it has a row or a note depends on what the JIT chose to inline.
  const std::string profile = found.out.substr(0, found.out.find("Allocation"));
  EXPECT_THAT(profile, HasSubstr("by EventPipe's samples"));
  EXPECT_THAT(profile, HasSubstr("Words.Text.IsKnown"));
  EXPECT_THAT(found.out, testing::ContainsRegex("allocated \\(B\\) +0 +[1-9][0-9]+ "));
  EXPECT_THAT(found.out, testing::ContainsRegex("Words.Text:IsKnown[^\n]* changed, from"));
}

}  // namespace
}  // namespace perflab::test
