#include <iostream>

#include "tests/bench/comparison.h"

namespace perflab::test {
namespace {

// Its quickest form that still tests for a change: -a leaves out a line for each sample.
std::string ComparePy(int benchmarks) {
  return absl::StrCat("exec /usr/bin/python3 /usr/share/benchmark/compare.py -a --no-color ",
                      "benchmarks a", benchmarks, " b", benchmarks);
}

}  // namespace

void BenchCompare() {
  World world(absl::Minutes(30));
  const std::filesystem::path real = RealData() / "results/cross-platform";
  if (std::filesystem::exists(real)) {
    const std::string base = (real / "linux-xeon-base/pyperformance.json.gz").string();
    const std::string diff = (real / "linux-xeon-diff/pyperformance.json.gz").string();
    Print({"`compare`, a real pyperformance pair", "`pyperf compare_to`",
           InTurns(TimeOf(world, absl::StrCat("exec perflab compare -b ", base, " -d ", diff)),
                   TimeOf(world, absl::StrCat("exec pyperf compare_to ", base, " ", diff)), 9),
           1.0 / 10});
  } else {
    std::cerr << "Skipped the pyperformance pair: there is no " << real << ".\n";
  }

  const auto write_pair = [&](int benchmarks) {
    const std::string name = absl::StrCat(benchmarks);
    world.Write("a" + name, GoogleBenchmarkFile(benchmarks, 1));
    world.Write("b" + name, GoogleBenchmarkFile(benchmarks, 2, 1.3));
    return absl::StrCat("perflab compare -b a", name, " -d b", name);
  };
  // compare.py scans both files for each benchmark's name, so the ratio depends on the size.
  for (const auto& [benchmarks, turns] : {std::pair(20, 5), {200, 5}, {1000, 3}}) {
    Print({absl::StrCat("`compare`, two Google Benchmark files of ", benchmarks, " × 20"),
           "`compare.py`",
           InTurns(TimeOf(world, "exec " + write_pair(benchmarks)),
                   TimeOf(world, ComparePy(benchmarks)), turns)});
  }

  const std::string large = write_pair(kBenchmarks);
  const std::string tenfold = write_pair(10 * kBenchmarks);
  const auto times = InTurns(TimeOf(world, tenfold), TimeOf(world, large));
  Print({"`compare`, two files of 50,000 × 20", "of 5,000 × 20", times, 12});
  Print({.work = "Its peak memory",
         .beside = "of 5,000 × 20",
         .readings = {PeakOf(world, tenfold), PeakOf(world, large)},
         .most = 12,
         .unit = "B"});
  // Once, since it can take minutes. A run that does not finish ends the benchmark with an error.
  Print({"`compare`, two Google Benchmark files of 5,000 × 20",
         "`compare.py`",
         {times.second, TimeOf(world, ComparePy(kBenchmarks))()},
         1.0 / 400});
}

}  // namespace perflab::test
