#include "cli/project/dotnet_suites.h"

#include "common/command/placeholders.h"
#include "config/parse.h"
#include "tests/support/testing.h"

namespace perflab::cli {
namespace {

std::string ProjectXml(const std::string& properties, const std::string& package) {
  return absl::StrCat("\xEF\xBB\xBF<Project>\r\n<PropertyGroup>", properties,
                      "</PropertyGroup>\r\n<ItemGroup><PackageReference Include='", package,
                      "'/></ItemGroup></Project>");
}

TEST(DotNetSuites, EachBenchmarkDotNetProgramGetsOneWithPathsFromTheRepositorysRoot) {
  const test::Scratch root;
  const std::string program = "<OutputType>Exe</OutputType>";
  root.Write(".git/HEAD", "");
  root.Write(
      "perf/Directory.Build.props",
      ProjectXml("<TargetFrameworks>net48;net9.0;net10.0-windows;net8.0</TargetFrameworks>", "x"));
  root.Write("perf/a $NAME/My.Bench.fsproj",
             ProjectXml(program + "<AssemblyName>Mine</AssemblyName>", "benchmarkdotnet"));
  root.Write("perf/b/Other.csproj", ProjectXml(program, "BenchmarkDotNet"));
  root.Write("perf/b/bin/Generated.csproj", ProjectXml(program, "BenchmarkDotNet"));
  root.Write("perf/c/Library.csproj", ProjectXml("", "BenchmarkDotNet"));
  root.Write("perf/c/Tool.csproj", ProjectXml(program, "xunit"));
  root.Write("perf/c/Broken.csproj", "<Project");

  const DotNetSuites found = FindDotNetSuites(root / "perf");
  EXPECT_THAT(found.warnings, testing::ElementsAre(testing::ContainsRegex(
                                  "^Broken.csproj gets no suite: .*c/Broken.csproj:1: ")));
  const v1::ProjectConfig config = test::Must(config::ParseConfig(
      "project = 'p'\nrepository = '.'\n" + found.tables, root / "perflab.toml"));
  ASSERT_EQ(config.suites_size(), 2);
  const v1::Suite& suite = config.suites(0);
  EXPECT_EQ(suite.name(), "My.Bench");
  EXPECT_THAT(command::TextOf(suite.build().by_os().at("default")),
              testing::StartsWith("dotnet build perf/a $NAME/My.Bench.fsproj -f net9.0 "));
  EXPECT_EQ(suite.run().by_os().at("default").arguments(1), "perf/a $NAME/bin/perflab/Mine.dll");
  EXPECT_EQ(FindDotNetSuites(root / "perf/c").tables, "");
}

}  // namespace
}  // namespace perflab::cli
