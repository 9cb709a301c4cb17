// A benchmark "Sum" for each harness whose instructions can be counted. It does 1% more work in a
// checkout that has the file more.marker, and much work before its timed loop in any.
#pragma once

#include <string>
#include <vector>

#include "tests/end_to_end/world.h"

namespace perflab::test {

struct CountedSuite {
  std::string name;
  std::string needs;  // A path that shows the harness to be installed.
  std::string file;
  std::string source;
  std::string prepare;  // Builds it as ~/bench.
  std::string suite;    // Its lines in perflab.toml.
};

inline std::vector<CountedSuite> CountedSuites() {
  const std::string tools = PERFLAB_SOURCE_DIR "/build-tools";
  const std::string sum = R"(
#include <unistd.h>
__attribute__((noinline)) long Add(int steps) {
  volatile long sum = 0;
  for (int step = 0; step < steps; ++step) sum = sum + step;
  return sum;
}
int Steps() { Add(3000000); return access("more.marker", F_OK) == 0 ? 1010 : 1000; }
)";
  return {{"google-benchmark", "/usr/include/benchmark", "bench.cc", sum + R"(
#include <benchmark/benchmark.h>
void Sum(benchmark::State& state) { const int steps = Steps(); for (auto _ : state) Add(steps); }
BENCHMARK(Sum);
BENCHMARK_MAIN();
)",
           "c++ -O2 bench.cc -lbenchmark -o ~/bench", "run = '~/bench --benchmark_out={output}'"},
          {"catch2", tools + "/harnesses/include/catch2", "bench.cc", sum + R"(
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
TEST_CASE("Add", "[bench]") {
  const int steps = Steps();
  BENCHMARK_ADVANCED("Sum")(Catch::Benchmark::Chronometer meter) {
    Add(50000);
    meter.measure([&] { return Add(steps); });
  };
}
)",
           "from='" + tools + R"(/harnesses'; c++ -O2 -I"$from/include" bench.cc -L"$from/lib" )" +
               R"(-Wl,-rpath,"$from/lib" -lCatch2Main -lCatch2 -o ~/bench)",
           "run = '~/bench -r xml -o {output}'"},
          {"criterion", tools + "/criterion/done", "bench.rs", R"(
use criterion::{black_box, criterion_group, criterion_main, Criterion};
#[inline(never)]
fn add(steps: u64) -> u64 { (0..steps).fold(0, |sum, step| black_box(sum + step)) }
fn all(c: &mut Criterion) {
    add(3000000);
    let steps = if std::path::Path::new("more.marker").exists() { 1616 } else { 1600 };
    c.bench_function("Sum", |b| b.iter(|| add(black_box(steps))));
}
criterion_group!(benches, all);
criterion_main!(benches);
)",
           "from='" + tools + "/criterion'; /usr/bin/rustc -O --edition 2021 bench.rs -o ~/bench " +
               R"(--extern criterion="$from/libcriterion.rlib" -L "$from/target/release/deps")",
           "run = 'CRITERION_HOME={output} ~/bench --bench'"},
          {"go", "/usr/bin/go", "sum_test.go", R"(package sum
import ("os"; "testing")
//go:noinline
func add(steps int) (sum int) { for step := 0; step < steps; step++ { sum += step * step }; return }
func BenchmarkAdd(b *testing.B) {
  steps := 1000
  if _, err := os.Stat("more.marker"); err == nil { steps = 1010 }
  b.Run("Sum", func(b *testing.B) {
    add(3000000)
    b.ResetTimer()
    for i := 0; i < b.N; i++ { add(steps) }
  })
}
)",
           "GO111MODULE=off /usr/bin/go test -c -o ~/bench sum_test.go",
           "run = '~/bench -test.bench=.'"},
          {"command", "/usr/bin/c++", "bench.cc", sum + R"(
int main() { Add(access("more.marker", F_OK) == 0 ? 1010000 : 1000000); }
)",
           "c++ -O2 bench.cc -o ~/bench", "run = '~/bench'\nformat = 'command'"}};
}

// HEAD~2 and HEAD~1 do the same work, and HEAD does more.
inline void CommitCountedSuite(const World& world, const CountedSuite& suite) {
  world.Commit({{suite.file, suite.source}, {"perflab.toml", ProjectWith(suite.suite)}});
  world.Shell(suite.prepare);
  world.Commit({{"other.marker", ""}});
  world.Commit({{"more.marker", ""}});
}

}  // namespace perflab::test
