// What the lab itself adds: to each launch, and to an incremental build.
#include <iostream>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "analyzer/statistics/descriptive.h"
#include "tests/bench/live.h"

namespace perflab::test {
namespace {

constexpr int kFiles = 100;
constexpr int kEdits = 3;

double SecondsOf(const World& world, const std::string& script) {
  const absl::Time start = absl::Now();
  world.Shell(script);
  return absl::ToDoubleSeconds(absl::Now() - start);
}

// Between two sizes of run, so that starting the lab does not count.
void PrintCostOfLaunch() {
  const World world;
  world.Commit({{"perflab.toml", ProjectWith("run = ['true']\nformat = 'command'")}});
  const auto seconds = [&](int rounds) {
    return SecondsOf(world,
                     absl::StrCat("perflab run --local --base HEAD --diff HEAD --rounds ", rounds));
  };
  seconds(1);
  for (const int rounds : {500, 5000}) {
    const double each = (seconds(rounds + 10) - seconds(10)) / (2 * rounds);
    world.Shell("hyperfine -N --runs 1000 --export-json ~/true.json true");
    const double own = Json::parse(Contents(world / "true.json"))["results"][0]["mean"];
    std::cout << absl::StrFormat(
                     "| A launch of `true`, in %d rounds | %.2f ms | hyperfine | %.2f ms | %.2f ms "
                     "| about 1 ms |\n",
                     rounds, 1e3 * each, 1e3 * own, 1e3 * (each - own))
              << std::flush;
  }
}

std::string SourceFile(int number, int value) {
  return absl::StrCat("#include <string>\nstd::string Part", number, "() { return std::to_string(",
                      value, "); }\n");
}

void PrintCostOfBuild() {
  const World world;
  const std::string build = "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build -j2";
  std::string files;
  for (int number = 0; number < kFiles; ++number) {
    world.Write(absl::StrCat("part", number, ".cc"), SourceFile(number, 0));
    absl::StrAppend(&files, " part", number, ".cc");
  }
  // The first launch leaves the time at which it started.
  world.Commit({{"main.cc", "int main() {}\n"},
                {".gitignore", "build\n"},
                {"CMakeLists.txt",
                 "cmake_minimum_required(VERSION 3.20)\nproject(parts CXX)\n"
                 "add_executable(bench main.cc" +
                     files + ")\n"},
                {"perflab.toml",
                 ProjectWith("build = '" + build +
                             "'\nrun = '[ -e ~/began ] || date +%s%N >~/began; build/bench'\n"
                             "format = 'command'")}});
  const std::string run = "perflab run --local --base HEAD --diff . --rounds 1";
  world.Shell(build + "; " + run);
  std::vector<double> own;
  std::vector<double> lab;
  for (int edit = 1; edit <= kEdits; ++edit) {
    world.Write("part50.cc", SourceFile(50, edit));
    own.push_back(SecondsOf(world, "cmake --build build -j2"));
    world.Shell("rm ~/began");
    const absl::Time start = absl::Now();
    world.Shell(run);
    lab.push_back(
        absl::ToDoubleSeconds(absl::FromUnixNanos(std::stoll(Contents(world / "began"))) - start));
  }
  const double more = statistics::Median(lab) - statistics::Median(own);
  std::cout << absl::StrFormat(
      "| From a one-line edit in %d files to the first launch | %.2f s | `cmake --build` | %.2f s "
      "| "
      "%.2f s | 2 s, %s |\n\n",
      kFiles, statistics::Median(lab), statistics::Median(own), more,
      more <= 2 ? "met" : "**missed**");
}

}  // namespace

void BenchLab() {
  std::cout
      << "| Work | perflab | Beside | It | The lab's own | Target |\n|---|--:|---|--:|--:|---|\n";
  PrintCostOfLaunch();
  PrintCostOfBuild();
}

}  // namespace perflab::test
