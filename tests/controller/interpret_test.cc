#include "controller/interpretation/interpret.h"

#include "absl/strings/str_join.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::controller {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kErrorExit = "exit_failure: 'run exited with status 1'";
constexpr const char* kOnlyA = "BenchmarkA 1 5 ns/op\n";

// `tag` and `result` are fields of a StepTag and a StepResult, in a suite of that format.
Interpretation InterpretStep(const std::string& tag, const std::string& result,
                             const std::string& output, const std::string& format = "go",
                             const std::string& request = "") {
  const auto run = test::Proto<v1::Run>(
      absl::StrCat("request { arms { revision { id: 'new' name: 'new' } } ", request,
                   " config { suites { name: 's' batch: 3 format: '", format,
                   "' run { by_os { key: 'linux' value { shell: 'bench' } } } } } }"));
  return test::Must(
      Interpret(run, test::Proto<v1::Job>("facts { os: 'linux' }"),
                test::Proto<v1::StepResult>(absl::StrCat("tag { ", tag, " } ", result)), output));
}

std::string LaunchOfThree(int round) {
  return absl::StrCat(
      "kind: KIND_LAUNCH listed: ['BenchmarkA', 'BenchmarkB', 'BenchmarkC'] round: ", round);
}

std::string OutcomesOf(const Interpretation& found) {
  return absl::StrJoin(found.measurements, ", ",
                       [](std::string* out, const formats::Measurement& one) {
                         const bool failed = one.outcome == formats::Outcome::kFailed;
                         absl::StrAppend(out, one.benchmark,
                                         one.outcome == formats::Outcome::kOk ? ""
                                         : failed                             ? " failed"
                                                                              : " skipped");
                       });
}

TEST(Interpret, ABenchmarkThatAGoodLaunchLeavesOutIsSkipped) {
  const Interpretation found = InterpretStep(LaunchOfThree(0), "", kOnlyA);
  EXPECT_EQ(OutcomesOf(found), "BenchmarkA, BenchmarkB skipped, BenchmarkC skipped");
  EXPECT_EQ(found.failure + found.partial_failure, "");
}

TEST(Interpret, OutputThatIsMissingOrDamagedIsNoSkip) {
  const std::string launch = "kind: KIND_LAUNCH listed: 'BenchmarkA'";
  EXPECT_EQ(OutcomesOf(InterpretStep(launch, "", "PASS\n")), "BenchmarkA skipped");
  EXPECT_THAT(InterpretStep(launch, "", "").failure, HasSubstr("wrote no result"));
  EXPECT_THAT(InterpretStep(launch, "", "goos: linux\nBenchmarkA 1 x ns/op\nPASS\n").failure,
              HasSubstr("cannot be read"));
}

TEST(Interpret, AHarnessThatCannotSkipHasFailedWhatItLeavesOut) {
  const Interpretation found = InterpretStep(
      "kind: KIND_LAUNCH listed: ['a', 'b'] round: 1", "",
      R"({"context": {}, "benchmarks": [{"name": "a", "real_time": 1}]})", "google-benchmark");
  EXPECT_EQ(OutcomesOf(found), "a, b failed");
  EXPECT_THAT(found.partial_failure, HasSubstr("left out"));
}

TEST(Interpret, WhatTheFirstRoundLosesIsLaunchedAlone) {
  const Interpretation found =
      InterpretStep(LaunchOfThree(0), kErrorExit, absl::StrCat(kOnlyA, "BenchmarkB 1"));
  EXPECT_EQ(OutcomesOf(found), "BenchmarkA");
  EXPECT_THAT(found.launch_alone, ElementsAre("BenchmarkB", "BenchmarkC"));
  EXPECT_THAT(found.partial_failure, HasSubstr("s at new: run exited with status 1"));
}

TEST(Interpret, AnOlderAgentsFailedBatchIsLaunchedSingly) {
  const Interpretation found =
      InterpretStep(LaunchOfThree(0), "failure: 'run exited with status 1'", "");
  EXPECT_EQ(found.failure, "");
  EXPECT_THAT(found.launch_alone, ElementsAre("BenchmarkA", "BenchmarkB", "BenchmarkC"));
}

TEST(Interpret, ALaterDeathCostsTheOthersOnlyThatRound) {
  EXPECT_EQ(OutcomesOf(InterpretStep(LaunchOfThree(1), kErrorExit,
                                     absl::StrCat(kOnlyA, "--- FAIL: BenchmarkB\n"))),
            "BenchmarkA, BenchmarkB failed, BenchmarkC skipped");
  const Interpretation unexplained = InterpretStep(LaunchOfThree(1), kErrorExit, kOnlyA);
  EXPECT_EQ(OutcomesOf(unexplained),
            "BenchmarkA, BenchmarkB skipped, BenchmarkC skipped, s failed");
  EXPECT_THAT(unexplained.launch_alone, IsEmpty());
}

TEST(Interpret, AFailureOutsideTheFilterIsOnlyAHint) {
  const Interpretation found = InterpretStep(
      "kind: KIND_LAUNCH listed: 'BenchmarkA'", kErrorExit,
      "BenchmarkA/x 1 5 ns/op\n--- FAIL: BenchmarkA/y\nFAIL\n", "go", "filters: 'BenchmarkA/x'");
  EXPECT_EQ(OutcomesOf(found), "BenchmarkA/x");
  EXPECT_EQ(found.failure + found.partial_failure, "");
  EXPECT_THAT(found.hints, ElementsAre(HasSubstr("BenchmarkA/y failed")));
}

TEST(Interpret, AFunctionsFailureIsThatOfTheCaseInTheFilter) {
  EXPECT_EQ(
      OutcomesOf(InterpretStep("kind: KIND_LAUNCH listed: 'BenchmarkA'", kErrorExit,
                               "--- FAIL: BenchmarkA\nFAIL\n", "go", "filters: 'BenchmarkA/x'")),
      "BenchmarkA failed");
}

TEST(Interpret, AListingCountsAfterAnErrorExitButNotAfterACrash) {
  const auto listing_after = [](const std::string& exit) {
    return InterpretStep("kind: KIND_LIST", "exit_failure: 'list " + exit + "'", "BenchmarkA\n")
        .listing;
  };
  EXPECT_THAT(listing_after("exited with status 1"), testing::Optional(ElementsAre("BenchmarkA")));
  EXPECT_FALSE(listing_after("crashed with status 0xC0000005"));
  EXPECT_FALSE(listing_after("exited with status 139 (Segmentation fault)"));
}

TEST(Interpret, AnEmptyListingsHintBlamesTheArgumentsOnlyIfItDidNotFail) {
  EXPECT_THAT(InterpretStep("kind: KIND_LIST", "", "").hints, ElementsAre(HasSubstr("{args}")));
  EXPECT_THAT(InterpretStep("kind: KIND_LIST", "failure: 'list exited with status 2'", "").hints,
              ElementsAre(HasSubstr("whole; list exited with status 2")));
}

}  // namespace
}  // namespace perflab::controller
