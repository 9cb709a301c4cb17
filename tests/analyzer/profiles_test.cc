#include "absl/strings/str_replace.h"
#include "formats/profiles/call_graph.h"
#include "formats/profiles/counting_methods.h"
#include "formats/profiles/function_names.h"
#include "formats/profiles/instruction_counts.h"
#include "formats/profiles/perf_stat.h"
#include "formats/profiles/sampling_profilers.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

using profiles::kInstructions;
using profiles::kTimeNs;

profiles::Costs Work(double instructions) {
  profiles::Costs costs;
  costs[kInstructions] = instructions;
  return costs;
}

TEST(CallGraph, SharesACalleeAmongItsCallersAndLosesNothingToRecursion) {
  const auto stacks =
      profiles::StacksOf({{"main", {Work(1)}},
                          {"a", {Work(10), {{"main", Work(99)}, {"b", Work(500)}}}},
                          {"b", {Work(20), {{"a", Work(700)}}}},
                          {"leaf", {Work(100), {{"main", Work(25)}, {"b", Work(75)}}}}});
  EXPECT_DOUBLE_EQ(stacks.at({"main", "leaf"})[kInstructions], 25);
  EXPECT_DOUBLE_EQ(stacks.at({"main", "a", "b", "leaf"})[kInstructions], 75);
  EXPECT_DOUBLE_EQ(profiles::Profile{.stacks = stacks}.Total()[kInstructions], 131);
}

TEST(Counters, TwoKindsOfCoreAreWeighedByTheirTimeInAnyLocale) {
  for (const std::string mark : {".", ","}) {
    EXPECT_EQ(profiles::CountedInstructions(
                  absl::StrReplaceAll("8000;;cpu_core/instructions:u/;750;75.00;;\n4000;;cpu_atom/"
                                      "instructions:u/;250;25.00;;\n"
                                      "1.50;msec;task-clock;1000;100.00;0.9;CPUs utilized\n",
                                      {{".", mark}})),
              7000);
  }
  EXPECT_EQ(
      profiles::CountedInstructions("# started on a day\n8000;;cpu_core/instructions:u/;9;50.00;;\n"
                                    "<not counted>;;cpu_atom/instructions:u/;0;0.00;;\n"
                                    "# started on another\n5,,instructions:u,9,100.00,,\n"),
      8005);
  EXPECT_FALSE(profiles::CountedInstructions("<not supported>;;instructions:u;0;100.00;;\n"));
}

formats::Results ResultsOf(const std::string& format, const std::vector<std::string>& benchmarks) {
  formats::Results results{.format = format};
  for (const std::string& name : benchmarks) {
    results.measurements.push_back({.benchmark = name,
                                    .metric = "time",
                                    .unit = "ns",
                                    .launches = {{50}},
                                    .last_operations = 10});
  }
  return results;
}

TEST(Counters, GiveAnOperationOfGoByDifferenceAndOfAJitByItsLateRate) {
  const profiles::ToolFiles go = {
      {"operations.txt", "1 5 BenchmarkA-2 x.io/b\n3 100 BenchmarkA-2 x.io/a\n"},
      {"3-few/counters.csv", "9000;;instructions:u;1;100.00;;\n"},
      {"3-many/counters.csv", "9700;;instructions:u;1;100.00;;\n"}};
  const profiles::InstructionCount exact =
      Must(profiles::CountOperation(go, "go", ResultsOf("go", {}), "x.io/a.BenchmarkA-2"));
  EXPECT_EQ(exact.counter, profiles::Counter::kHardware);
  EXPECT_DOUBLE_EQ(exact.profile.Total()[kInstructions], 7);

  const profiles::ToolFiles jit = {
      {"counters.csv",
       "  0.1;900;;instructions:u;1;100.00;;\n  0.2;900;;instructions:u;1;100.00;;\n"
       "  0.3;200000000;;instructions:u;1;100.00;;\n  0.4;200000000;;instructions:u;1;100.00;;\n"}};
  const profiles::InstructionCount rate =
      Must(profiles::CountOperation(jit, "jmh", ResultsOf("jmh", {"a"}), "a"));
  EXPECT_EQ(rate.counter, profiles::Counter::kHardwareRate);
  EXPECT_NEAR(rate.profile.Total()[kInstructions], 100, 1e-6);
  EXPECT_FALSE(profiles::CountOperation(jit, "jmh", ResultsOf("jmh", {"a", "b"}), "a").ok());
}

TEST(Callgrind, WithoutAChronometerCatch2IsCountedByTheCallAroundIt) {
  const auto dump = [](const std::string& trigger, int instructions) {
    return absl::StrCat("\npart: 1\ndesc: Trigger: ", trigger, "\nevents: Ir\nfn=(1) f\n0 ",
                        instructions, "\n");
  };
  const std::string call =
      "--dump-after=_ZNK5Catch9Benchmark6Detail17BenchmarkFunction5modelIXE4callE";
  const std::string ended = "--dump-before=_ZN5Catch10RunContext14benchmarkEnded";
  const std::string file =
      dump(call, 9) + dump(call, 70) + dump(ended, 999) + dump(call, 300) + dump(ended, 999);
  const profiles::ToolFiles files = {{"callgrind.out.1", file}};
  const auto count = [&](const std::vector<std::string>& all, const std::string& one) {
    return profiles::CountOperation(files, "catch2", ResultsOf("catch2", all), one);
  };
  EXPECT_DOUBLE_EQ(Must(count({"a", "b"}, "a")).profile.Total()[kInstructions], 7);
  EXPECT_DOUBLE_EQ(Must(count({"a", "b"}, "b")).profile.Total()[kInstructions], 30);
  EXPECT_FALSE(count({"a", "b", "c"}, "b").ok());
}

TEST(Samples, AFlightRecordingsWaitsCountByTheirLength) {
  const auto event = [](const std::string& start, const std::string& frames) {
    return absl::StrCat(
        start, "  stackTrace = [\n", frames, "    app.B.all() line: 9\n",
        "    app.jmh_generated.B_all_jmhTest.all_thrpt_jmhStub(Control) line: 121\n  ]\n}\n");
  };
  const profiles::Profile profile = profiles::ReadFlightRecording(
      " Duration: 1 s\n" + event("jdk.ExecutionSample {\n", "    app.B$In.mix(int) line: 4\n") +
      event("jdk.ThreadSleep {\n  duration = 750 ms\n", "    java.lang.Thread.sleep(long)\n") +
      "jdk.ThreadPark {\n  duration = 1.00 s\n  stackTrace = [\n    "
      "org.openjdk.jmh.Main.main(String[]) line: 1\n  ]\n}\n");
  EXPECT_DOUBLE_EQ(profile.locations.at({"app.B.all", "app/B.java", 9})[profiles::kWaitingNs],
                   7.5e8);
  EXPECT_DOUBLE_EQ(profile.stacks.at({"app.B.all", "app.B$In.mix"})[kTimeNs], 2.5e8);
  EXPECT_DOUBLE_EQ(profile.Total()[kTimeNs], 1e9);
}

TEST(Names, LibrariesAreKnownByTheirNamespaceObjectOrFile) {
  EXPECT_TRUE(profiles::IsLibraryCode("void std::sort<int*>(int*, int*)", "/home/b", ""));
  EXPECT_TRUE(profiles::IsLibraryCode("malloc", "/lib/x86_64-linux-gnu/libc.so.6", ""));
  EXPECT_TRUE(profiles::IsLibraryCode("re.compile", "", "/opt/py/lib/python3.12/re/__init__.py"));
  EXPECT_FALSE(
      profiles::IsLibraryCode("std::string app::Name<int>(int)", "/var/lib/perflab-agent/b", ""));
  EXPECT_FALSE(profiles::IsLibraryCode("runtimes.Find", "", "/src/runtimes/find.go"));
  EXPECT_EQ(profiles::Demangled("_ZN9criterion7bencher16Bencher$LT$M$GT$4iter17h5d26a5563d10da43E"),
            "criterion::bencher::Bencher<M>::iter");
}

TEST(Profiles, CodeCompiledAtRunTimeHasOneNameInEveryBuildAndTier) {
  const profiles::Profile profile = profiles::ReadPerfScript(
      "node 7\n\tffff01 tcp_sendmsg+0x1 ([kernel.kallsyms])\n\tffff02 do_syscall_64 "
      "([kernel.kallsyms])\n"
      "\t10 JS:*write node:internal/net:7:1+0x10 (/tmp/perf-7.map)\n"
      "\t20 JS:*listItems /builds/a/app.js:2:19+0x20 (/tmp/perf-7.map)\n\n"
      "node 8\n\t20 JS:~listItems /builds/b/app.js:3:19+0x20 (/tmp/perf-8.map)\n\n"
      "dotnet 9\n\t30 instance string [System.Private.CoreLib] "
      "System.Int64::ToString()[PreJIT]+0x1 (/tmp/perf-9.map)\n"
      "\t40 string [shop] Shop::ListItems()[OptimizedTier1]+0x1 (/tmp/perf-9.map)\n\n");
  std::map<std::string, int> owners;
  for (const auto& [stack, costs] : profile.stacks) ++owners[profile.InnermostUserFunction(stack)];
  EXPECT_EQ(owners,
            (std::map<std::string, int>{{"listItems in app.js", 2}, {"Shop::ListItems()", 1}}));
  EXPECT_TRUE(profile.stacks.contains({"listItems in app.js", "write in net", "the kernel"}));
}

}  // namespace
}  // namespace perflab::test
