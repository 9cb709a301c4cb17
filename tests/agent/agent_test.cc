#include <fstream>
#include <thread>
#include "agent/machine/linux/machine_state.h"
#include "agent/worker/worker.h"
#include "common/system/log.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::agent {
namespace {

using test::Must;

TEST(MachineState, ReadsARecordedLaptop) {
  const test::Scratch root;
  root.Write("proc/stat", "cpu  100 0 50 9999 7 0 0 50 0 0\ncpu0 1 1 1 1\n");
  root.Write("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave\n");
  root.Write("sys/devices/system/cpu/cpu0/thermal_throttle/core_throttle_count", "3\n");
  root.Write("sys/devices/system/cpu/intel_pstate/no_turbo", "0\n");
  root.Write("sys/class/power_supply/BAT0/status", "Discharging\n");
  const MachineState state = ReadLinuxMachineState(root.path());
  EXPECT_EQ(state.busy, absl::Seconds(2));
  EXPECT_EQ(state.throttlings, 3);
  EXPECT_THAT(AdviceFor(state.settings, 0),
              testing::ElementsAre(testing::HasSubstr("cpupower"), testing::HasSubstr("turbo"),
                                   testing::HasSubstr("battery")));
}

TEST(Conditions, OnlyOthersWorkDisturbs) {
  const auto with = [](double busy, double own) {
    return ConditionsBetween(
        {}, {.time = absl::UnixEpoch() + absl::Seconds(1), .busy = absl::Seconds(busy)},
        absl::Seconds(own), 0.5);
  };
  EXPECT_EQ(with(4.2, 4).disturbance(), "");
  EXPECT_EQ(with(2, 1).disturbance(), "other work kept 1.0 cores busy");
}

TEST(LogFilter, MasksEachLineOfASecretAndEndsALongLog) {
  LogFilter filter(40);
  filter.AddSecret("first-line\r\nsecond-line");
  EXPECT_EQ(filter.Filter("a first-line, a second-line\n"), "a ***, a ***\n");
  EXPECT_EQ(filter.Masked("cond-line was cut"), "*** was cut");
  EXPECT_THAT(filter.Filter(std::string(20, 'x')), testing::HasSubstr("log is full"));
  EXPECT_EQ(filter.Filter("more"), "");
}

TEST(BuildCache, KeepsTheNewestThatFit) {
  const test::Scratch folder;
  for (const int age : {1, 2, 3}) {
    const std::filesystem::path build =
        folder.Write(absl::StrCat(age, "/src/file"), std::string(100, 'x'))
            .parent_path()
            .parent_path();
    Must(BuildCache(folder.path()).MarkBuilt(absl::StrCat(age)));
    std::filesystem::last_write_time(
        build / "built", std::filesystem::last_write_time(build) - std::chrono::hours(age));
  }
  BuildCache(folder.path()).Trim({.builds = 9, .bytes = 250});
  EXPECT_TRUE(BuildCache(folder.path()).IsBuilt("2"));
  EXPECT_FALSE(std::filesystem::exists(folder / "3"));
}

TEST(Spool, KeepsWhatWasNotAcknowledgedForTheNextAgent) {
  const test::Scratch folder;
  FolderSpool spool(folder.path());
  Outbox first(spool);
  Must(first.Recover());
  for (const char* result : {"one", "two"}) first.Push({}, result);
  first.Acknowledge(test::Proto<v1::Ack>("sequence: 1"));
  Outbox second(spool);
  Must(second.Recover());
  second.SetConnected(true);
  EXPECT_EQ(second.NextToSend({})->collected(), "two");
  EXPECT_EQ(second.NextToSend({}), nullptr);

  folder.Write("9", test::Proto<v1::SpoolEntry>("format_version: 3").SerializeAsString());
  EXPECT_THAT(test::ErrorOf(spool.Load()), testing::HasSubstr("format 3"));
  EXPECT_TRUE(std::filesystem::exists(folder / "9"));
}

TEST(Spool, AnyFlippedByteDropsThatReportAndThoseAfterIt) {
  system::SilenceLog();
  const test::Scratch folder;
  FolderSpool spool(folder.path());
  Outbox outbox(spool);
  Must(outbox.Recover());
  for (const char* result : {"one", "two", "three"}) outbox.Push({}, result);
  const std::string second = test::Contents(folder / "2");
  const std::string third = test::Contents(folder / "3");
  EXPECT_EQ(Must(spool.Load()).size(), 3);
  for (size_t at = 0; at < second.size(); ++at) {
    for (const unsigned bits : {0x01U, 0x03U, 0xFFU}) {
      std::string damaged = second;
      damaged[at] = static_cast<char>(static_cast<unsigned char>(damaged[at]) ^ bits);
      std::ofstream(folder / "2") << damaged;
      std::ofstream(folder / "3") << third;
      EXPECT_THAT(Must(spool.Load()), testing::ElementsAre(testing::Key(1))) << at;
    }
  }
}

// Runs rounds of one real launch on a machine whose processor is throttled in the launches that
// `throttled` marks with x. Gives each result as its round, its repeat and any disturbance.
std::vector<std::string> RoundsUnder(const std::string& throttled, int rounds,
                                     absl::Duration shortest_observation = {}) {
  system::SilenceLog();
  const test::Scratch folder;
  folder.Write("builds/a/count", "");
  Must(BuildCache(folder / "builds").MarkBuilt("a"));
  Must(PrepareLauncher(folder.path()));
  const auto read_machine_state = [&] {
    const std::string so_far =
        throttled.substr(0, test::Contents(folder / "builds/a/count").size());
    return MachineState{.throttlings = static_cast<uint64_t>(std::ranges::count(so_far, 'x'))};
  };
  Inbox inbox;
  FolderSpool spool(folder / "spool");
  Outbox outbox(spool);
  Must(outbox.Recover());
  outbox.SetConnected(true);
  Worker worker({.data = folder.path(),
                 .builds = folder / "builds",
                 .cache = {9, 999},
                 .reporting = {.read_machine_state = read_machine_state,
                               .shortest_observation = shortest_observation}},
                Must(HostLock::Open(folder / "lock")), inbox, outbox);
  auto stage = test::Proto<v1::Stage>("lease { job_id: 1 } number: 1");
  for (int round = 1; round <= rounds; ++round) {
    *stage.add_steps() =
        test::Proto<v1::Step>(absl::StrCat("workspace: 'a' task { command { shell: 'echo >>count' "
                                           "} timeout { seconds: 60 } } tag { round: ",
                                           round, " } slot: ", round));
  }
  inbox.Offer(stage);
  const std::jthread working([&] { worker.Run(); });
  std::vector<std::string> results;
  while (const auto entry = outbox.NextToSend(std::chrono::minutes(1))) {
    const v1::Report& report = entry->report();
    const v1::StepResult& result = report.result();
    if (report.has_result())
      results.push_back(absl::StrCat(result.tag().round(), ".", result.repeat(),
                                     result.conditions().disturbance().empty() ? "" : "!"));
    outbox.Acknowledge(
        test::Proto<v1::Ack>(absl::StrCat("lease { job_id: 1 } sequence: ", report.sequence())));
    if (report.stage_done() > 0 || !report.fault().empty()) break;
  }
  inbox.Close();
  return results;
}

TEST(Worker, FlagsAndRepeatsADisturbedRound) {
  EXPECT_THAT(RoundsUnder("-x--", 3), testing::ElementsAre("1.0", "2.0!", "2.1", "3.0"));
}

TEST(Worker, StopsRepeatingOnAMachineThatIsNeverQuiet) {
  EXPECT_THAT(RoundsUnder("xxxxxxxx", 3),
              testing::ElementsAre("1.0!", "1.1!", "1.2!", "2.0!", "2.1!", "2.2!", "3.0!"));
}

TEST(Worker, AQuietRoundEarnsNoNewRepeats) {
  std::string throttled;
  for (int round = 0; round < 16; ++round) throttled += "xx-";
  EXPECT_THAT(RoundsUnder(throttled, 16), testing::SizeIs(16 + 5));
}

TEST(Worker, FlagsShortLaunchesTogetherAndRepeatsNone) {
  EXPECT_THAT(RoundsUnder("-x-", 3, absl::Hours(1)), testing::ElementsAre("1.0!", "2.0!", "3.0!"));
}

}  // namespace

}  // namespace perflab::agent
