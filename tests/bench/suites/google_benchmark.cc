#include <benchmark/benchmark.h>

#include "tests/bench/suites/work.h"

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  for (const perflab::test::Work& work : perflab::test::Suite()) {
    // NOLINTNEXTLINE(readability-redundant-string-cstr): versions before 1.8 take no string.
    benchmark::RegisterBenchmark(work.name.c_str(), [work](benchmark::State& timer) {
      uint64_t state = work.run(1, 0);
      for ([[maybe_unused]] auto step : timer) state = work.run(work.steps, state);
      benchmark::DoNotOptimize(state);
    });
  }
  benchmark::RunSpecifiedBenchmarks();
}
