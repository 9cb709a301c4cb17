#include <iostream>

#include "absl/time/clock.h"
#include "tests/bench/comparison.h"

namespace perflab::test {

void BenchCompare() {
  World world;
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
  const std::string usual = write_pair(kBenchmarks);
  const std::string tenfold = write_pair(10 * kBenchmarks);
  const auto times = InTurns(TimeOf(world, tenfold), TimeOf(world, usual));
  Print({"`compare`, two files of 50,000 × 20", "of 5,000 × 20", times, 12});
  Print({.work = "Its peak memory",
         .beside = "of 5,000 × 20",
         .readings = {PeakOf(world, tenfold), PeakOf(world, usual)},
         .most = 12,
         .unit = "B"});
  // Once, since it takes minutes.
  const Measure peer = TimeOf([&] {
    Background& running = world.Start(
        "/usr/bin/python3 /usr/share/benchmark/compare.py benchmarks a5000 b5000 >/dev/null");
    while (!running.HasEnded()) absl::SleepFor(absl::Milliseconds(100));
    if (running.Wait() != 0) throw std::runtime_error(running.Log());
  });
  Print({"`compare`, two Google Benchmark files of 5,000 × 20",
         "`compare.py`",
         {times.second, peer()},
         1.0 / 400});
}

}  // namespace perflab::test
