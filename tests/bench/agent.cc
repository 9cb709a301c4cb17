// What the agent adds to a measurement.
#include "absl/time/clock.h"
#include "tests/bench/comparison.h"

namespace perflab::test {
namespace {

constexpr int kTurns = 7;

double CpuTimeOf(const std::filesystem::path& proc_folder) {
  double nanoseconds = 0;
  for (const auto& thread : std::filesystem::directory_iterator(proc_folder / "task"))
    nanoseconds += std::stod(Contents(thread.path() / "schedstat"));
  return nanoseconds;
}

// Commits a suite that is this command, and gives its median in a run.
Measure InTheLab(const World& world, const std::string& words, int rounds,
                 const std::string& metric = "time") {
  return [&world, words, rounds, metric] {
    world.Commit({{"perflab.toml", ProjectWith("format = 'command'\nrun = " + words)}});
    return world.Data(absl::StrCat("run --revision HEAD --rounds ", rounds))
        .Row({{"metric", metric}})["diff"]
        .get<double>();
  };
}

Measure Bare(const World& world, const std::string& command, int runs) {
  return [&world, command, runs] {
    world.Shell(
        absl::StrCat("hyperfine -N --export-json ~/h.json --runs ", runs, " '", command, "'"));
    return 1e9 * Json::parse(Contents(world / "h.json"))["results"][0]["median"].get<double>();
  };
}

}  // namespace

void BenchAgent() {
  World world;
  world.Up("--no-agent");
  world.StartAgent("one");
  const std::filesystem::path agent = ProcFolder(world, "perflab-agent --connection $HOME/");
  Print({"The time given for `true`", "hyperfine, with no shell",
         InTurns(InTheLab(world, "['true']", 200), Bare(world, "true", 200), kTurns), 1.1, 0.9});
  Print({"Its peak memory", "GNU time",
         InTurns(InTheLab(world, "['true']", 5, "peak_memory"),
                 [&] { return PeakOf(world, "true"); }),
         1.1, 0.9, "B"});

  const std::string zeros = (world / "zeros").string();
  world.Shell("head -c 100M /dev/zero >" + zeros);
  Print({"The time given for hashing 100 MiB", "the same, run bare",
         InTurns(InTheLab(world, "['md5sum', '" + zeros + "']", 3),
                 Bare(world, "md5sum " + zeros, 3), kTurns),
         1.02, 0.98});

  world.Commit(
      {{"perflab.toml", ProjectWith("format = 'command'\nrun = 'touch ~/started; sleep 60'")}});
  world.Shell("perflab run --revision HEAD --rounds 1 --detach");
  WaitUntil("the launch has started", [&] { return std::filesystem::exists(world / "started"); });
  const double before = CpuTimeOf(agent);
  const double waited = TimeOf([] { absl::SleepFor(absl::Seconds(20)); })();
  Print({"The agent's processor time during a launch",
         "the launch",
         {CpuTimeOf(agent) - before, waited},
         0.001});
  Print({.work = "Its peak memory",
         .beside = "30 MB",
         .readings = {PeakOfRunning(agent), 30e6},
         .most = 1,
         .unit = "B"});
}

}  // namespace perflab::test
