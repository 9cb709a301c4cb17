#include "formats/harnesses/timing.h"

#include "absl/strings/str_join.h"
#include "tests/support/testing.h"

namespace perflab::formats {
namespace {

const Timing& TimingOf(const std::string& format) { return *FindHarness(format, "")->timing; }

std::string Added(const std::string& format, const std::string& command) {
  Invocation invocation;
  AddTiming(TimingOf(format), command, absl::Milliseconds(8), /*cpu_time=*/false, invocation);
  for (const auto& [name, value] : invocation.environment)
    invocation.arguments.push_back(absl::StrCat(name, "=", value));
  return absl::StrJoin(invocation.arguments, " ");
}

TEST(Timing, OnlyTheFlagsThatACommandLacksAreAdded) {
  EXPECT_EQ(Added("google-benchmark", "./bench"),
            "BENCHMARK_MIN_TIME=0.008 BENCHMARK_REPETITIONS=1");
  EXPECT_EQ(Added("google-benchmark", "./bench --benchmark_repetitions=3"),
            "BENCHMARK_MIN_TIME=0.008");
  EXPECT_EQ(Added("go", "go test -bench . -count 3"), "-test.benchtime=8ms");
  EXPECT_EQ(Added("jmh", "java -jar a.jar -wi 20 -w 1s"), "-r 8ms -i 3 -f 1");
}

TEST(Timing, ACommandsOwnLengthIsFoundHoweverItIsSpelt) {
  for (const auto& [format, command] : std::multimap<std::string, std::string>{
           {"google-benchmark", "./bench --benchmark_min_time=1x"},
           {"google-benchmark", "BENCHMARK_MIN_TIME=1 ./bench"},
           {"go", "go test -bench . -benchtime 1s"},
           {"go", "./bench '-test.benchtime=100x'"},
           {"criterion", "cargo bench -- --measurement-time 2"},
           {"catch2", "./tests --benchmark-samples=5"},
           {"pytest-benchmark", "pytest --benchmark-max-time 1"},
           {"benchmarkdotnet", "dotnet a.dll --job short"},
           {"jmh", "java -jar a.jar -r 1s"}})
    EXPECT_TRUE(UserTimingFlagsOf(TimingOf(format), command).set_length) << command;
  EXPECT_FALSE(UserTimingFlagsOf(TimingOf("jmh"), "java -jar a.jar -rf json -rff out").set_length);
}

TEST(Timing, ATimerOfTheCommandsOwnRulesOutCpuTime) {
  const Timing& timing = TimingOf("pytest-benchmark");
  EXPECT_FALSE(UserTimingFlagsOf(timing, "pytest").forbid_cpu_time);
  EXPECT_TRUE(UserTimingFlagsOf(timing, "pytest --benchmark-timer=time.time").forbid_cpu_time);
  EXPECT_FALSE(TimingOf("google-benchmark").goes_by_cpu_time("Sort/8/threads:2"));
}

}  // namespace
}  // namespace perflab::formats
