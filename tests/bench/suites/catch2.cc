#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>

#include "tests/bench/suites/work.h"

namespace {

// Catch2 takes a test only as a plain function, so this one finds its work by the test's name.
void Measure() {
  for (const perflab::test::Work& work : perflab::test::Suite()) {
    if (work.name != Catch::getResultCapture().getCurrentTestName()) continue;
    uint64_t state = work.run(1, 0);
    BENCHMARK("work") { return state = work.run(work.steps, state); };
  }
}

}  // namespace

int main(int count, char** arguments) {
  const std::vector<perflab::test::Work> suite = perflab::test::Suite();
  for (const perflab::test::Work& work : suite) REGISTER_TEST_CASE(Measure, work.name, "[bench]");
  return Catch::Session().run(count, arguments);
}
