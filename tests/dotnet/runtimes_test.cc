#include "tests/dotnet/dotnet.h"

namespace perflab::test {
namespace {

// Each allocates by the runtime that it is on, so that its result tells which that was.
constexpr const char* kTelltales = R"(
public class Apart {
  static readonly bool IsPrivate = System.IO.File.Exists(
      System.Runtime.InteropServices.RuntimeEnvironment.GetRuntimeDirectory() + "private.txt");
  static readonly int Length = Environment.Version.Major * 1000 + (IsPrivate ? 400 : 0) - 24;
  [Benchmark] public byte[] Tell() => new byte[Length];
}
[InProcess] public class Inside : Apart {})";

constexpr const char* kRuntimeSuite = R"(
build = 'echo >>~/builds && dotnet build -c Release -o bin/out --disable-build-servers'
run = 'dotnet bin/out/Bench.dll -m --warmupCount 1 --iterationCount 1 --iterationTime 10 --exporters json --artifacts {output}'
)";

TEST(Runtimes, OneBuildRunsOnReleasesAndOnAPrivateBuildAndOnNoOther) {
  SKIP_WITHOUT_DOTNET();
  World world(kDotNetPatience);
  world.Commit({{"Bench.csproj", ProjectFile("0.15.8", "net6.0")},
                {"Program.cs", SourceFile(kPassesArguments, kTelltales)},
                {"perflab.toml", ProjectWith(absl::StrCat(kRuntimeSuite, R"(runtime = '{revision}'
[configurations.default]
[configurations.mine]
runtime = '../../../../../private'
)"))}});
  // A copy of the machine's runtime stands in for a private build, which has no host of its own.
  world.Shell(
      R"sh(cp -R "$(dotnet --list-runtimes | sed -En 's/Microsoft.NETCore.App (.*) \[(.*)\]/\2\/\1/p' | tail -n 1)" ~/private
                 cd ~/private; rm *.json libhostpolicy.so; touch corerun private.txt)sh");
  const int own = std::stoi(world.Shell("dotnet --version")) * 1000;
  world.Up();
  const auto expect_told = [&](const Outcome& run, const char* side, int told) {
    for (const char* benchmark : {"App.Apart.Tell", "App.Inside.Tell"})
      EXPECT_NEAR(run.Row({{"benchmark", benchmark}, {"metric", "allocated"}})[side], told, 100)
          << benchmark;
  };
  const Outcome labels =
      world.Data("run --base net6.0 --diff ~/private/corerun --configuration default --rounds 1");
  expect_told(labels, "base", 6000);
  expect_told(labels, "diff", own + 400);
  const Outcome configurations = world.Data(
      "run --revision 8.0.22 --base-configuration default --diff-configuration mine --rounds 1");
  expect_told(configurations, "base", 8000);
  expect_told(configurations, "diff", own + 400);
  EXPECT_EQ(world.Shell("wc -l <~/builds"), "1");
  EXPECT_EQ(CountOf(world.Shell("perflab logs 1; perflab logs 2"), kGeneratedBuild), 1);

  for (const auto& [label, cause] :
       std::map<std::string, std::string>{{"5.0", "build it for the oldest runtime"},
                                          {"99.0", "knows of no such release"},
                                          {"/no/such/folder", "is neither a version"}}) {
    const Outcome refused =
        world.Perflab("run --configuration default --rounds 1 --revision " + label);
    EXPECT_EQ(refused.status, 3) << label;
    EXPECT_THAT(refused.err, testing::HasSubstr(cause));
  }
  // The real dotnet would start the benchmarks on the machine's runtime.
  world.Shell("sed -i \"s|^run = 'dotnet|run = '$(command -v dotnet)|\" perflab.toml");
  const Outcome other =
      world.Perflab("run --configuration default --rounds 1 --revision 8.0.22 --filter '*Inside*'");
  EXPECT_EQ(other.status, 3);
  EXPECT_THAT(other.err, testing::HasSubstr("and not on 8.0.22"));
}

TEST(Runtimes, ABenchmarkDotNetThatKnowsNoNewerRuntimeIsHostedOnTheChosenOne) {
  SKIP_WITHOUT_DOTNET();
  const std::string openssl = PERFLAB_SOURCE_DIR "/build-tools/openssl/lib";
  SKIP_UNLESS_INSTALLED(std::filesystem::exists(openssl), "OpenSSL 1.1");
  const World world(kDotNetPatience);
  world.Commit({{"Bench.csproj", ProjectFile("0.12.0", "netcoreapp3.1")},
                {"Program.cs", SourceFile(kPassesArguments, R"(
public class One { [Benchmark] public byte[] Tell() => new byte[Environment.Version.Major * 1000 - 24]; })")}});
  world.Shell("perflab init --project p");
  ShortenLaunches(world);
  world.Shell("ln -s '" + openssl + "' ~/openssl");
  world.Shell(
      R"(sed -i "s|^# env = { LC_ALL.*|env = { LD_LIBRARY_PATH = '$HOME/openssl' }|" perflab.toml)");
  const Outcome run = world.Data("run --local --revision HEAD --rounds 1");
  EXPECT_NEAR(run.Row({{"benchmark", "App.One.Tell"}, {"metric", "allocated"}})["diff"], 3000, 100);
}

TEST(Runtimes, TheExampleGivesAJoinedTableWithAllocations) {
  SKIP_WITHOUT_DOTNET();
  const World world(kDotNetPatience);
  world.Shell("cp -R $EXAMPLES/dotnet-runtimes/. .");
  ShortenLaunches(world);
  world.Commit({});
  const Outcome run = world.Perflab("run --local --base 3.1 --diff 5.0 --diff 8.0 --rounds 1");
  EXPECT_EQ(run.status, 0) << run.err;
  for (const char* runtime : {"3.1", "5.0", "8.0"}) {
    for (const char* benchmark : {"Stacks.Collect", "Quaternions.Slerp", "Cipher.Encrypt"})
      EXPECT_THAT(run.out,
                  testing::ContainsRegex(absl::StrCat(benchmark, " +", runtime, " +[0-9]")));
    EXPECT_THAT(run.out, testing::ContainsRegex(
                             absl::StrCat("Uris.Construct +", runtime, "[^\n]* [1-9][0-9]+ B ")));
  }
}

}  // namespace
}  // namespace perflab::test
