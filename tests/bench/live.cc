#include "tests/bench/live.h"

#include <algorithm>
#include <cstring>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "common/system/environment.h"

namespace perflab::test {
namespace {

void BeBusy(const std::stop_token& stop, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<char> memory(size_t{64} << 20U);
  while (!stop.stop_requested()) {
    for (const absl::Time end = absl::Now() + absl::Milliseconds(random() % 1000);
         absl::Now() < end;)
      std::memset(memory.data(), static_cast<char>(random()), memory.size());
    absl::SleepFor(absl::Milliseconds(random() % 1000));
  }
}

Verdicts VerdictsIn(const Json& rows) {
  Verdicts verdicts;
  for (const Json& row : rows) {
    // JMH gives a rate unless it is told otherwise.
    if (row["metric"] != "time" && row["metric"] != "throughput") continue;
    if (row["status"] != "ok") throw std::runtime_error("not measured: " + row.dump());
    const bool slowed =
        absl::StrContains(absl::AsciiStrToLower(row["benchmark"].get<std::string>()), "slowed");
    const bool slower = row["verdict"] == "Slower";
    ++(slowed ? verdicts.slowed : verdicts.unchanged);
    verdicts.found += slowed && slower ? 1 : 0;
    verdicts.wrong += row["verdict"] == "Faster" || (slower && !slowed) ? 1 : 0;
    verdicts.inconclusive += row["inconclusive"] == true ? 1 : 0;
    verdicts.at_once += row["at_once"] == true ? 1 : 0;
    verdicts.rounds += row["base_count"].get<int>();
  }
  return verdicts;
}

constexpr const char* kSides =
    "perflab run --local --revision HEAD --base-configuration usual --diff-configuration slow";

std::vector<LiveSuite> WholeSuites() {
  constexpr const char* kGoogleBenchmark =
      R"(c++ -std=c++20 -O2 -I"$SOURCE" google_benchmark.cc -lbenchmark -o ~/bench)";
  return {
      {"google-benchmark", kGoogleBenchmark, "~/bench --benchmark_out={output}"},
      {"google-benchmark-130", kGoogleBenchmark, "~/bench --benchmark_out={output}",
       "--benchmark_min_time=0.03", "", 130},
      {"go", "GO111MODULE=off go test -c -o ~/bench work_test.go", "~/bench -test.bench=."},
      {"criterion",
       R"(from=$TOOLS/criterion-0.5; "$TOOLS/rust/bin/rustc" -O --edition 2021 work.rs -o ~/bench )"
       R"(--extern criterion="$from/libcriterion.rlib" -L "$from/target/release/deps")",
       "CRITERION_HOME={output} ~/bench --bench"},
      {"catch2",
       R"(from=$TOOLS/harnesses; c++ -std=c++20 -O2 -I"$SOURCE" -I"$from/include" catch2.cc )"
       R"(-L"$from/lib" -Wl,-rpath,"$from/lib" -lCatch2 -o ~/bench)",
       "~/bench -r xml -o {output}"},
      {"pytest-benchmark", "true",
       "/usr/bin/python3 -m pytest test_work.py --benchmark-json={output}"},
      {"benchmarkdotnet", "dotnet build Work.csproj -c Release -o bin/out --disable-build-servers",
       "dotnet bin/out/Work.dll --exporters json --artifacts {output}", "--filter '*'",
       "build = 'dotnet build Work.csproj -c Release -o bin/out --disable-build-servers'"},
      {"jmh",
       R"(cp -R "$TOOLS/jmh/lib" ~/lib; javac -cp ~/lib/'*' -d ~/classes )"
       "-processor org.openjdk.jmh.generators.BenchmarkProcessor Work.java",
       R"(java -cp "$HOME/classes:$HOME/lib/*" org.openjdk.jmh.Main -rf json -rff {output})",
       "-f 3 -wi 3 -i 5 -w 1s -r 1s"}};
}

LiveSuite SuiteNamed(const std::string& name) {
  for (LiveSuite suite : WholeSuites()) {
    if (name == suite.name) return suite;
    const bool is_jmh = suite.name == "jmh";
    if (name != suite.name + "-4" || !(is_jmh || suite.name == "benchmarkdotnet")) continue;
    // A quarter of a suite that takes hours on a noisy machine: one of each kind and size. Both
    // harnesses give each benchmark a process, so few cost like many.
    suite.name = name;
    suite.benchmarks = 4;
    suite.by_hand = is_jmh ? suite.by_hand + " '_(0|9|7|14)$'" : "--filter '*ply0' '*9' '*7' '*14'";
    suite.flags = " --filter '*ply0' '*ply_0' '*9' '*7' '*14'";
    return suite;
  }
  throw std::runtime_error("unknown suite " + name + "; tests/bench/live.cc names them");
}

}  // namespace

Choice Choose(std::span<const std::string> names, const std::vector<std::string>& usual) {
  Choice choice;
  for (const std::string& name : names) {
    if (name == "quiet" || name == "busy") {
      choice.busy.push_back(name == "busy");
    } else {
      choice.suites.push_back(SuiteNamed(name));
    }
  }
  if (choice.suites.empty())
    std::ranges::transform(usual, std::back_inserter(choice.suites), SuiteNamed);
  if (choice.busy.empty()) choice.busy = {false, true};
  return choice;
}

void SetUpSides(const World& world, const LiveSuite& suite) {
  // So that NuGet keeps its packages, though each world has a home folder of its own.
  setenv("DOTNET_CLI_HOME", system::Environment("HOME").c_str(), /*overwrite=*/0);
  const std::string places = "SOURCE='" PERFLAB_SOURCE_DIR "'; TOOLS=$SOURCE/build-tools; ";
  world.Shell(places +
              R"(cp "$SOURCE"/tests/bench/suites/*.* "$SOURCE"/tests/bench/suites/dotnet/* .)");
  world.Commit({{"perflab.toml",
                 ProjectWith(absl::StrCat("run = '", suite.run, "'\n", suite.more,
                                          "\nenv = { BENCHMARKS = ", suite.benchmarks,
                                          " }\n[configurations.usual]\n[configurations.slow]\n"
                                          "env = { SLOW = 1 }"))}});
  world.Shell(places + suite.prepare);
  // A fixed number of rounds leaves no known noise behind.
  if (!suite.more.empty()) world.Shell(absl::StrCat(kSides, suite.flags, " --rounds 1"));
}

void Verdicts::Add(const Verdicts& more) {
  for (int Verdicts::* count :
       {&Verdicts::unchanged, &Verdicts::wrong, &Verdicts::slowed, &Verdicts::found,
        &Verdicts::inconclusive, &Verdicts::at_once, &Verdicts::rounds})
    this->*count += more.*count;
}

LiveRun CompareSides(World& world, const LiveSuite& suite) {
  LiveRun run;
  const absl::Time start = absl::Now();
  Background& running = world.Start(absl::StrCat("env -u PERFLAB_MAX_LOAD ", kSides, suite.flags,
                                                 " --format json >$HOME/rows.json"));
  for (bool has_verdict = false; !running.HasEnded(); absl::SleepFor(absl::Milliseconds(25))) {
    if (has_verdict) continue;
    run.first_verdict = absl::Now() - start;
    has_verdict = absl::StrContains(running.Log(), " settled (");
  }
  run.took = absl::Now() - start;
  if (running.Wait() != 0) throw std::runtime_error(running.Log());
  run.verdicts = VerdictsIn(Json::parse(Contents(world / "rows.json")));
  return run;
}

std::vector<std::jthread> StartNeighbours() {
  std::vector<std::jthread> neighbours;
  neighbours.reserve(std::thread::hardware_concurrency());
  for (unsigned seed = 0; seed < std::thread::hardware_concurrency(); ++seed)
    neighbours.emplace_back(BeBusy, seed);
  return neighbours;
}

std::string Share(int count, int of) {
  return absl::StrFormat("%.2f%% (%d of %d)", 100.0 * count / of, count, of);
}

}  // namespace perflab::test
