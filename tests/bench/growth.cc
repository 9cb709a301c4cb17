// What a lab's age and size do to the cost of following it.
#include <csignal>
#include <random>

#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "analyzer/statistics/descriptive.h"
#include "tests/bench/comparison.h"

namespace perflab::test {
namespace {

constexpr double kSecond = 1e9;

// Benchmarks have 0.5, 1, 2 or 4% of noise. Every 50 revisions, ten of them get a fifth slower.
class GrowingLab {
 public:
  GrowingLab(int benchmarks, int platforms) : benchmarks_(benchmarks), platforms_(platforms) {
    Start();
  }

  void Start() { lab_ = &world.Up("--no-agent"); }
  void Stop() const { lab_->Stop(SIGTERM); }
  std::filesystem::path Process() const { return ProcFolder(world, "perflab up --data $HOME/"); }

  // As history files, with one sample a point.
  void GrowTo(int revisions) {
    constexpr int kRowsInFile = 4'000'000;
    while (next_ < revisions) {
      std::string file = "revision,date,machine,benchmark,value\n";
      for (int rows = 0; rows < kRowsInFile && next_ < revisions; ++next_) {
        for (int platform = 0; platform < platforms_; ++platform, rows += benchmarks_) {
          const std::string start = absl::StrCat("r", next_, ",", Date(), ",m", platform, ",b");
          for (int at = 0; at < benchmarks_; ++at)
            absl::StrAppend(&file, start, at, ",", Level(at), "\n");
        }
      }
      world.Write("../history.csv", file);
      world.Shell("perflab import --project p --history ~/history.csv");
    }
    world.Shell("perflab alerts --project p");
  }

  // Writes the next revision's files, and gives a script that imports them one after another.
  // The benchmarks whose number is a multiple of `slower` take half as long again.
  std::string NextImports(int slower = 0) {
    std::string script;
    for (int platform = 0; platform < platforms_; ++platform) {
      std::string file = "benchmark,value\n";
      for (int at = 0; at < benchmarks_; ++at) {
        const double level = Level(at) * (slower != 0 && at % slower == 0 ? 1.5 : 1);
        for (int sample = 0; sample < kSamples; ++sample)
          absl::StrAppend(&file, "b", at, ",", level * (1 + 0.01 * noise_(random_)), "\n");
      }
      world.Write(absl::StrCat("m", platform, ".csv"), file);
      absl::StrAppend(&script, "perflab import --project p --revision r", next_, " --date ", Date(),
                      " --machine m", platform, " m", platform, ".csv\n");
    }
    ++next_;
    return script;
  }

  World world{absl::Minutes(30)};

 private:
  std::string Date() const { return absl::FormatCivilTime(absl::CivilDay(2020, 1, 1) + next_); }

  double Level(int benchmark) {
    const bool stepped = next_ >= 25 + 50 * (benchmark / 10) && benchmark < 320;
    return (100 + benchmark) * (stepped ? 1.2 : 1) *
           (1 + 0.005 * (1 << benchmark % 4) * noise_(random_));
  }

  const int benchmarks_;
  const int platforms_;
  int next_ = 0;
  Background* lab_ = nullptr;
  std::mt19937 random_{1};
  std::normal_distribution<double> noise_;
};

double ProcessorTimeOf(const std::filesystem::path& process) {
  const std::vector<std::string> fields = absl::StrSplit(Contents(process / "stat"), ' ');
  return kSecond * (std::stod(fields[13]) + std::stod(fields[14])) /
         static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace

void BenchGrowth() {
  GrowingLab old(500, 8);
  GrowingLab young(500, 8);
  old.GrowTo(1600);
  young.GrowTo(100);
  const auto restart = [](GrowingLab& lab) -> Measure {
    return [&lab] {
      lab.Stop();
      lab.Start();
      lab.world.Shell("perflab alerts --project p");
      return ProcessorTimeOf(lab.Process());
    };
  };
  const auto revision = [](GrowingLab& lab) -> Measure {
    return [&lab] { return TimeOf(lab.world, lab.NextImports() + "perflab alerts --project p")(); };
  };
  Print(
      {"A restart until detection has caught up, in processor time, with 1,600 revisions of 500 × "
       "8",
       "with 100", InTurns(restart(old), restart(young)), 2});
  Print({"One more revision, from its first import until detection has caught up", "with 100",
         InTurns(revision(old), revision(young), 9), 1.5});
  Print({.work = "The lab's peak memory since that restart",
         .beside = "with 100",
         .readings = {PeakOfRunning(old.Process()), PeakOfRunning(young.Process())},
         .most = 1.5,
         .unit = "B"});
}

void BenchScale() {
  GrowingLab lab(kBenchmarks, kPlatforms);
  lab.GrowTo(299);
  const World& world = lab.world;
  world.Shell(lab.NextImports() + "perflab alerts --project p");
  const std::string imports = lab.NextImports(/*slower=*/50);
  // Nothing waits between the imports, so detection may be behind when the last one returns.
  const double lag = std::stod(world.Shell(
      "{ " + imports +
      "} >/dev/null; start=$(date +%s%N)\n"
      "perflab alerts --project p --format json >~/alerts.json; echo $(($(date +%s%N) - start))"));
  Outcome{.out = Contents(world / "alerts.json")}.Row(
      {{"first_revision", "r300"}, {"scope", "all 31 platforms"}, {"series", 3100}});
  Print({"A step is alerted after the last import, at 5,000 × 31 with 300 revisions",
         "5 s",
         {lag, 5 * kSecond},
         1});

  const auto median = [&](const std::string& script) {
    std::vector<double> times(5);
    std::ranges::generate(times, TimeOf(world, script));
    return statistics::Median(times);
  };
  const std::string matrix = "perflab matrix --project p --base r299 --diff r300 >/dev/null 2>&1";
  Print({"Its stored matrix, of 20 samples a side", "1 s", {median(matrix), kSecond}, 1});
  Print({"One benchmark's graph",
         "1 s",
         {median("perflab history --project p --filter b7 --format csv >/dev/null"), kSecond}});
  Print({.work = "The lab's peak memory, with the imports of its history",
         .beside = "1 GB",
         .readings = {PeakOfRunning(lab.Process()), 1e9},
         .unit = "B"});
}

}  // namespace perflab::test
