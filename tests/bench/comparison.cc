#include "tests/bench/comparison.h"

#include <iostream>
#include <random>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "analyzer/statistics/descriptive.h"
#include "common/output/quantity.h"

namespace perflab::test {
namespace {

void ForEachSample(int benchmarks, unsigned seed, double slowdown,
                   const std::function<void(int benchmark, int sample, double value)>& take) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise(1, 0.01);
  for (int benchmark = 0; benchmark < benchmarks; ++benchmark) {
    const double level = (100.0 + benchmark) * (benchmark % 50 == 0 ? slowdown : 1);
    for (int sample = 0; sample < kSamples; ++sample)
      take(benchmark, sample, level * noise(random));
  }
}

}  // namespace

Measure TimeOf(const std::function<void()>& work) {
  return [work] {
    const absl::Time start = absl::Now();
    work();
    return absl::ToDoubleNanoseconds(absl::Now() - start);
  };
}

// Timed by hyperfine, since World notices late that a script has ended.
Measure TimeOf(const World& world, const std::string& script) {
  return [&world, script] {
    const std::string file = world.Write("../timed.sh", script).string();
    world.Shell("hyperfine -N --runs 1 --export-json ~/timed.json 'sh " + file + "'");
    return 1e9 * Json::parse(Contents(world / "timed.json"))["results"][0]["mean"].get<double>();
  };
}

std::pair<double, double> InTurns(const Measure& own, const Measure& theirs, int turns) {
  std::vector<double> own_readings;
  std::vector<double> their_readings;
  for (int turn = 0; turn < turns; ++turn) {
    own_readings.push_back(own());
    their_readings.push_back(theirs());
  }
  return {statistics::Median(own_readings), statistics::Median(their_readings)};
}

void Print(const Row& row) {
  const auto [own, theirs] = row.readings;
  const double ratio = own / theirs;
  const auto text = [](double value) {
    return value < 0.5 ? absl::StrFormat("1/%.3g", 1 / value) : absl::StrFormat("%.2f", value);
  };
  const std::string target =
      absl::StrCat(row.least > 0 ? text(row.least) + " to " : "", text(row.most),
                   ratio <= row.most && ratio >= row.least ? ", met" : ", **missed**");
  std::cout << absl::StrFormat("| %s | %s | %s | %s | %s | %s |\n", row.work,
                               output::QuantityText(own, row.unit), row.beside,
                               output::QuantityText(theirs, row.unit), text(ratio),
                               row.most > 0 ? target : "")
            << std::flush;
}

double PeakOf(const World& world, const std::string& command) {
  return 1024 * std::stod(world.Shell("/usr/bin/time -f %M -o ~/peak " + command +
                                      " >/dev/null; cat ~/peak"));
}

std::filesystem::path ProcFolder(const World& world, const std::string& start) {
  return "/proc/" + world.Shell("pgrep -f \"^" + start + "\"");
}

double PeakOfRunning(const std::filesystem::path& proc_folder) {
  const std::string status = Contents(proc_folder / "status");
  return 1024 * std::stod(status.substr(status.find("VmHWM:") + std::strlen("VmHWM:")));
}

std::string GoogleBenchmarkFile(int benchmarks, unsigned seed, double slowdown) {
  std::string file = R"({"context": {"num_cpus": 2}, "benchmarks": [)";
  ForEachSample(benchmarks, seed, slowdown, [&](int benchmark, int sample, double value) {
    absl::StrAppendFormat(&file, R"(
    {
      "name": "BM_Work/%1$d",
      "run_name": "BM_Work/%1$d",
      "run_type": "iteration",
      "repetitions": 20,
      "repetition_index": %2$d,
      "iterations": 1000,
      "real_time": %3$.16e,
      "cpu_time": %4$.16e,
      "time_unit": "ns"
    },)",
                          benchmark, sample, value, value * 0.99);
  });
  file.back() = ']';
  return file + "}";
}

std::string PlainFile(int benchmarks, unsigned seed, double slowdown) {
  std::string file = "benchmark,value\n";
  ForEachSample(benchmarks, seed, slowdown, [&](int benchmark, int /*sample*/, double value) {
    absl::StrAppendFormat(&file, "System.Tests.Perf.Case%d,%.17g\n", benchmark, value);
  });
  return file;
}

void StartWithWideMatrix(World& world, const std::string& flags) {
  world.StartController(flags);
  world.StartAnalyzer();
  for (int file = 0; file < 2 * kPlatforms; ++file) {
    const int machine = file / 2;
    world.Write("../wide.csv", PlainFile(kBenchmarks, file, file % 6 == 1 ? 1.3 : 1));
    world.Shell(absl::StrCat("perflab import --project wide ~/wide.csv --machine m", machine,
                             " --revision ", file % 2 == 0 ? "old" : "new", " --arch ",
                             machine % 2 == 0 ? "x64" : "arm64"));
  }
}

}  // namespace perflab::test
