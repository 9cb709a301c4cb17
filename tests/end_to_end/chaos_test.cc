#include <csignal>
#include <random>
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "common/system/environment.h"
#include "tests/end_to_end/fake_host.h"
#include "tests/end_to_end/relay.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

constexpr int kChaosRounds = 12;

// Kills real processes and cuts real connections while runs go on.
class Chaos : public testing::Test {
 protected:
  Chaos() {
    // Each launch reports a number that no other does, and leaves a process behind.
    world.Commit(
        {{"perflab.toml", ProjectWith("run = 'setsid sleep 600 & sleep 0.02; echo benchmark,value; "
                                      "echo work,$(($(date +%s%N) % 1000000000000000))'")}});
    world.Commit({});
    Start(0);
    relay.emplace(std::stoi(Contents(world / "lab/port")));
    Json join = Json::parse(Contents(world / "lab/join.json"));
    join["controller"] = absl::StrCat("127.0.0.1:", relay->port());
    world.Write("../join.json", join.dump());
    for (size_t process = 1; process < processes.size(); ++process) Start(process);
    WaitUntil("both have joined", [&] { return world.Data("machines").Rows().size() == 2; });
  }

  void Start(size_t process) {
    if (process == 0) processes[0] = &world.StartController("--attempts 1000 --backoff 1ms");
    if (process == 1)
      processes[1] =
          &world.Start("perflab analyzer --connection ~/lab/analyzer.json --listen 127.0.0.1:0");
    if (process >= 2) {
      processes[process] = &world.Start(absl::StrCat(
          "perflab-agent --connection ~/join.json --data ~/m", process, " --name m", process));
    }
  }

  // Every stored value. The store never shows one before it is on disk.
  std::multiset<std::string> Stored() const {
    return absl::StrSplit(
        world.Shell("perflab export --project p >~/all.csv; tail -n +2 ~/all.csv | cut -d, -f4"),
        '\n', absl::SkipEmpty());
  }

  void KeepBusy() {
    int open = 0;
    for (const Json& run : world.Data("runs").Rows())
      open += run["jobs_ended"] != run["jobs"] ? 1 : 0;
    if (open < 2)
      world.Data(absl::StrCat("run --base HEAD~1 --diff HEAD --detach --rounds ", kChaosRounds,
                              ++runs % 3 == 0 ? " --any" : ""));
  }

  std::vector<std::string> Orphans() const {
    std::vector<std::string> orphans;
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
      const std::string environment =
          system::ReadFile(process.path() / "environ", system::kMiB).value_or("");
      if (absl::StrContains(environment, "PERFLAB_AGENT_FOLDER=" + (world / "").string()))
        orphans.push_back(process.path());
    }
    return orphans;
  }

  World world;
  std::optional<Relay> relay;
  std::array<Background*, 4> processes = {};
  int runs = 0;
};

TEST_F(Chaos, LosesNothingDoublesNothingAndLeavesNothing) {
  const std::string asked = system::Environment("PERFLAB_CHAOS_KILLS");
  const int kills = asked.empty() ? 16 : std::stoi(asked);
  std::mt19937 random(kills);
  std::set<std::string> seen;
  std::array<int, 4> killed = {};
  int cuts = 0;
  for (int kill = 0; kill < kills; ++kill) {
    KeepBusy();
    // Not a wait for anything: it picks the instant of the fault.
    absl::SleepFor(absl::Milliseconds(random() % 700));
    if (random() % 3 == 0) {
      relay->Cut();
      ++cuts;
    }
    const std::multiset<std::string> stored = Stored();
    seen.insert(stored.begin(), stored.end());
    const size_t victim = random() % processes.size();
    ASSERT_EQ(processes[victim]->Stop(SIGKILL), 128 + SIGKILL) << "it had already ended";
    ++killed[victim];
    Start(victim);
  }

  WaitUntil("the analyzer answers", [&] { return world.Perflab("matrix --run 1").status == 0; });
  for (int run = 1; run <= runs; ++run) {
    for (const Json& row : world.Data(absl::StrCat("run --attach ", run)).Rows())
      EXPECT_GE(row["base_count"], kChaosRounds) << row;
  }
  const std::multiset<std::string> stored = Stored();
  for (const std::string& value : seen) EXPECT_TRUE(stored.contains(value)) << "lost " << value;
  for (const std::string& value : stored) EXPECT_EQ(stored.count(value), 1) << "doubled " << value;
  EXPECT_THAT(Orphans(), testing::IsEmpty());
  EXPECT_TRUE(world.Data("check").Rows().empty());
  std::cout << "killed the controller " << killed[0] << " times, the analyzer " << killed[1]
            << " and agents " << killed[2] + killed[3] << "; " << cuts << " cuts, " << runs
            << " runs, " << stored.size() << " launches\n";
}

// Follows a watch from a slow commit to its alert, culprit, issue and webhook, and on to its fix.
class ChaosInTracking : public testing::Test {
 protected:
  ChaosInTracking() {
    // Each slowdown has a benchmark of its own: one that keeps going up and down is a flip-flop.
    world.Commit({{"perflab.toml", ProjectWith("run = 'sh bench.sh'\n" + github->Table() +
                                               "[alerts]\nwebhook = 'HOOK'\nowners = ['jit']")},
                  {"bench.sh", R"sh(read slow <slow; read last <last
echo benchmark,value; echo work,50
for part in $(seq 0 $last); do
  if [ $part = "$slow" ]; then echo part$part,300; else echo part$part,200; fi
done
)sh"},
                  {"last", absl::StrCat(KillsWanted())},
                  {"slow", ""}});
    CommitNothing(10);
    for (size_t process = 0; process < processes.size(); ++process) Start(process);
    github->GiveSecrets(world);
    WaitUntil("the agent has joined", [&] { return world.Data("machines").Rows().size() == 1; });
    // Deep enough to come back for every commit that a bisection made it skip.
    world.Shell("perflab watch --poll 100ms --backfill 30 --rounds 1");
    WaitUntil("there is a baseline", [&] { return CountMeasured() == 11; });
  }

  void Start(size_t process) {
    if (process == 0) processes[0] = &world.StartController("--attempts 1000 --backoff 1ms");
    if (process == 1)
      processes[1] =
          &world.Start("perflab analyzer --connection ~/lab/analyzer.json --listen 127.0.0.1:0");
    if (process == 2)
      processes[2] = &world.Start("perflab-agent --connection ~/lab/join.json --data ~/m --name m");
  }

  void TearDown() override {
    if (!HasFailure()) return;
    std::cerr << CountMeasured() << " commits measured\nalerts: " << Alerts() << '\n';
    const std::vector<FakeHost::Issue> issues = github->Now().issues;
    for (const FakeHost::Issue& issue : issues)
      std::cerr << "issue: " << (issue.closed ? "closed " : "open ") << issue.title << '\n';
    const Json hooks = github->Now().hooks;
    for (const Json& hook : hooks) std::cerr << "webhook: " << hook << '\n';
  }

  // A killed analyzer's lease takes ten seconds to pass, so these kills cost more.
  static int KillsWanted() {
    const std::string asked = system::Environment("PERFLAB_CHAOS_KILLS");
    return asked.empty() ? 1 : std::stoi(asked) / 6;
  }

  void CommitNothing(int count) const {
    for (int at = 0; at < count; ++at) world.Commit({});
  }

  size_t CountMeasured() const {
    const Outcome points = world.Perflab("history --project p --filter work --format json");
    return points.status == 0 ? points.Rows().size() : 0;
  }

  Json Alerts() const { return world.Data("alerts --project p --all --no-wait").Rows(); }

  // Kills some process whenever the lab has taken a step, and then waits for `done`.
  void KillUntil(const std::string& what, const std::function<bool()>& done) {
    const auto progress = [&] {
      return world.Data("runs").out + Alerts().dump() + github->Now().hooks.dump();
    };
    for (int kill = 0; kill < kKillsInPhase && !done(); ++kill, ++kills) {
      const std::string before = progress();
      WaitUntil(
          "the lab takes a step", [&] { return progress() != before || done(); }, kLongestStep);
      const size_t victim = random() % processes.size();
      ASSERT_EQ(processes[victim]->Stop(SIGKILL), 128 + SIGKILL) << "it had already ended";
      Start(victim);
    }
    WaitUntil(what, done, kLongestStep);
  }

  // Gives the commit that it blamed, once its fix has closed the alert and its issue.
  std::string SlowDownAndFix(size_t index) {
    std::string slow = world.Commit({{"slow", absl::StrCat(index)}});
    CommitNothing(3);
    const auto issue = [&] {
      const std::vector<FakeHost::Issue> issues = github->Now().issues;
      return issues.size() > index ? issues[index] : FakeHost::Issue();
    };
    KillUntil("its issue names the culprit",
              [&] { return absl::StrContains(issue().body, "### Culprit"); });
    world.Commit({{"slow", ""}});
    CommitNothing(9);
    KillUntil("all are told of the fix", [&] {
      const Json hooks = github->Now().hooks;
      return issue().closed && CountMeasured() == 11 + 14 * (index + 1) &&
             std::ranges::any_of(hooks, [&](const Json& hook) {
               return hook.contains("alert") && hook["alert"]["culprit"] == slow &&
                      hook["alert"]["state"] == "recovered";
             });
    });
    return slow;
  }

  static constexpr int kKillsInPhase = 4;
  // After a crash at the wrong moment, filing waits two minutes for its issue to show.
  static constexpr absl::Duration kLongestStep = absl::Minutes(4);

  const std::unique_ptr<FakeHost> github = NewFakeGitHub();
  World world;
  std::array<Background*, 3> processes = {};
  std::mt19937 random{1};
  int kills = 0;
};

TEST_F(ChaosInTracking, EachSlowdownGetsOneAlertOneCulpritAndOneIssue) {
  Words culprits;
  while (culprits.empty() || kills < KillsWanted())
    culprits.push_back(SlowDownAndFix(culprits.size()));

  const Json alerts = Alerts();
  ASSERT_EQ(alerts.size(), culprits.size()) << alerts;
  for (size_t at = 0; at < culprits.size(); ++at) {
    EXPECT_EQ(alerts[at]["culprit"], culprits[at]);
    EXPECT_EQ(alerts[at]["state"], "recovered");
    EXPECT_EQ(alerts[at]["assignee"], "jit");
  }
  EXPECT_EQ(github->Now().issues.size(), culprits.size());
  EXPECT_TRUE(world.Data("check").Rows().empty());
  std::cout << kills << " kills over " << culprits.size() << " slowdowns\n";
}

}  // namespace
}  // namespace perflab::test
