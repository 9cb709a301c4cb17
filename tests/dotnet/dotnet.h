// What the tests of real BenchmarkDotNet programs share.
#pragma once

#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/system/environment.h"
#include "tests/end_to_end/world.h"
#include "tests/harnesses/skip.h"

namespace perflab::test {

// Also lets NuGet keep its settings and packages, though each world has a home folder of its own.
inline bool HasDotNet() {
  setenv("DOTNET_CLI_HOME", system::Environment("HOME").c_str(), /*overwrite=*/0);
  const auto sdks = system::Capture({.arguments = {"dotnet", "--list-sdks"}}, absl::Minutes(1));
  return sdks.ok() && !sdks->out.empty();
}

inline std::string ProjectFile(const std::string& version, const std::string& framework) {
  return absl::StrReplaceAll(R"(<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>FRAMEWORK</TargetFramework>
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include="BenchmarkDotNet" Version="VERSION" />
  </ItemGroup>
</Project>
)",
                             {{"VERSION", version}, {"FRAMEWORK", framework}});
}

// One command may fetch packages, and build several projects.
constexpr absl::Duration kDotNetPatience = absl::Minutes(15);

constexpr const char* kSdksFramework = "net$(NETCoreAppMaximumVersion)";

// A source file with these classes, and with this as the body of Main.
inline std::string SourceFile(const std::string& main, const std::string& classes) {
  return absl::StrCat(
      "using System; using System.Collections.Generic; using BenchmarkDotNet.Attributes;\n"
      "using BenchmarkDotNet.Running;\nnamespace App {\n"
      "public class Program { static int Main(string[] args) { ",
      main, " } }\n", classes, "\n}\n");
}

constexpr const char* kPassesArguments =
    "BenchmarkSwitcher.FromAssembly(typeof(Program).Assembly).Run(args); return 0;";

// These tests are about names and counts, so their launches need not measure for long.
inline void ShortenLaunches(const World& world, const std::string& file = "perflab.toml") {
  world.Shell(R"(sed -i 's/"--exporters"/"--warmupCount", "1", "--iterationCount", "1", )"
              R"("--iterationTime", "10", &/' )" +
              file);
}

inline size_t CountOf(const std::string& text, const std::string& part) {
  return std::vector<std::string>(absl::StrSplit(text, part)).size() - 1;
}

constexpr const char* kGeneratedBuild = "built BenchmarkDotNet's generated project";

}  // namespace perflab::test

#define SKIP_WITHOUT_DOTNET() SKIP_UNLESS_INSTALLED(::perflab::test::HasDotNet(), "the .NET SDK")
