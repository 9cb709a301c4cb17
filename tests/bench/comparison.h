// Measures perflab beside a peer or a floor, within one run, and prints the ratio.
#pragma once

#include <functional>
#include <string>

#include "tests/end_to_end/world.h"

namespace perflab::test {

// The size of the reference lab.
constexpr int kBenchmarks = 5000;
constexpr int kPlatforms = 31;
constexpr int kSamples = 20;

// Gives one reading: nanoseconds, unless a row says otherwise.
using Measure = std::function<double()>;

Measure TimeOf(const std::function<void()>& work);
Measure TimeOf(const World& world, const std::string& script);

// The medians of `turns` readings of each, taken in turns.
std::pair<double, double> InTurns(const Measure& own, const Measure& theirs, int turns = 5);

struct Row {
  std::string work;
  std::string beside;
  std::pair<double, double> readings;
  double most = 0;  // The target, for the first reading over the second. 0 for none.
  double least = 0;
  std::string unit = "ns";
};

void Print(const Row& row);

// The peak memory of a command, in bytes, by GNU time.
double PeakOf(const World& world, const std::string& command);

// Of the running process whose command line starts so.
std::filesystem::path ProcFolder(const World& world, const std::string& start);
double PeakOfRunning(const std::filesystem::path& proc_folder);

// 20 samples of each benchmark, with 1% of noise; every 50th is slower by `slowdown`.
std::string GoogleBenchmarkFile(int benchmarks, unsigned seed, double slowdown = 1);
std::string PlainFile(int benchmarks, unsigned seed, double slowdown = 1);

// A lab of two processes that holds the revisions "old" and "new" of the project "wide".
void StartWithWideMatrix(World& world, const std::string& flags = "");
constexpr const char* kWideMatrix =
    "perflab matrix --project wide --base old --diff new --format csv >/dev/null 2>&1";

void BenchCompare();
void BenchMatrix();
void BenchHistory();
void BenchIngest();
void BenchDetection();
void BenchAccuracy();
void BenchGrowth();
void BenchScale();
void BenchDispatch();
void BenchAgent();

}  // namespace perflab::test
