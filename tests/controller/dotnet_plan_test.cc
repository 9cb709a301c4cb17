#include "absl/strings/str_join.h"
#include "controller/planning/fan_out.h"
#include "controller/planning/stages.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::controller {
namespace {

using testing::HasSubstr;

constexpr const char* kDotNetCommand = "dotnet b.dll --exporters json --artifacts {output}";

absl::StatusOr<v1::Run> RunOfCommand(const std::string& command, const std::string& suite,
                                     const std::string& more = "") {
  return AcceptRequest(test::Proto<v1::RunRequest>(absl::StrCat(
      R"(config { project: "p" repository { location: "." } suites { name: "s" )", suite,
      R"( run { by_os { key: "default" value { shell: ")", command, R"(" } } } } }
         arms { revision { id: "8.0" kind: KIND_LABEL } } arms { revision { id: "9.0" kind: KIND_LABEL } } )",
      more)));
}

v1::Job JobOn(const std::string& os) {
  return test::Proto<v1::Job>("configuration: 'default' facts { os: '" + os + "' }");
}

std::vector<v1::Step> FirstRound(const v1::Run& run, const std::string& os) {
  return MeasuringSteps(run, JobOn(os), {}, {}, 0).steps;
}

TEST(DotNetPlan, ArmsShareABuildOnlyIfTheyDifferInTheirRuntimeAlone) {
  const auto shares = [](const std::string& suite) {
    const auto steps = FirstRound(test::Must(RunOfCommand(kDotNetCommand, suite)), "linux");
    return steps.at(0).workspace() == steps.at(1).workspace();
  };
  EXPECT_TRUE(shares("runtime: '{revision}'"));
  EXPECT_FALSE(shares(""));
  EXPECT_FALSE(
      shares("runtime: '{revision}' build { by_os { key: 'default' value { shell: 'make "
             "{revision}' } } }"));
}

TEST(DotNetPlan, ARuntimeIsRefusedWhereItWouldBeIgnored) {
  EXPECT_THAT(test::ErrorOf(RunOfCommand("./bench {output}", "runtime: '8.0'")),
              HasSubstr("is for a BenchmarkDotNet suite"));
  const std::vector machines = {
      test::Proto<v1::Machine>("name: 'surface' enrolled: true facts { os: 'windows' }")};
  EXPECT_THAT(
      test::ErrorOf(FanOut(test::Must(RunOfCommand(kDotNetCommand, "runtime: '8.0'")), machines)),
      HasSubstr("works on Linux and macOS"));
}

TEST(DotNetPlan, WithoutADriverAWholeLaunchGetsAFilterUnlessItHasOne) {
  const auto added = [](const std::string& command) {
    const v1::Task task = FirstRound(test::Must(RunOfCommand(command, "")), "windows").at(0).task();
    EXPECT_TRUE(task.wrapper().empty());
    return absl::StrJoin(task.values().at("args").words(), " ");
  };
  EXPECT_EQ(added(kDotNetCommand), "--filter *");
  EXPECT_EQ(added(absl::StrCat(kDotNetCommand, " --filter A*")), "");
}

TEST(InspectionPlan, CallgrindSparesAJitWhateverTheFormatAndQuietsGosSignals) {
  const auto tools = [](const std::string& command, const std::string& suite = "") {
    const v1::Run run = test::Must(
        RunOfCommand(command, suite, "inspection {} platforms { machine: 'm' } filters: 'b'"));
    std::map<std::string, v1::Task> tasks;
    for (const v1::Step& step : FirstRound(run, "linux")) {
      if (step.tag().arm() == 0) tasks[step.tag().folder()] = step.task();
    }
    return tasks;
  };
  EXPECT_THAT(tools(kDotNetCommand), testing::ElementsAre(testing::Key("base/eventpipe")));
  EXPECT_THAT(tools("java -jar b.jar -rff {output}"),
              testing::ElementsAre(testing::Key("base/counters"), testing::Key("base/jfr")));
  const v1::Task go =
      tools("./b.test", "env { key: 'GODEBUG' value: 'gctrace=1' }").at("base/callgrind");
  EXPECT_EQ(go.env().at("GODEBUG"), "gctrace=1");
  EXPECT_THAT(
      go.wrapper(),
      testing::Contains(testing::HasSubstr("GODEBUG=${GODEBUG:+$GODEBUG,}asyncpreemptoff=1")));
}

}  // namespace
}  // namespace perflab::controller
