// A real harness's other outputs say what its fullest does.
#include "tests/harnesses/harness_run.h"

namespace perflab::test {
namespace {

void ExpectSameTimes(const World& world, const std::string& fullest, const std::string& other,
                     double rounding) {
  const Json rows =
      world.Data(absl::StrCat("compare --metric time -b ", fullest, " -d ", other)).Rows();
  ASSERT_FALSE(rows.empty());
  for (const Json& row : rows) {
    ASSERT_EQ(row["status"], "ok") << row;
    EXPECT_NEAR(row["diff"].get<double>() / row["base"].get<double>(), 1, rounding) << row;
  }
}

TEST(RealOutputs, OfGoogleBenchmark) {
  const World world;
  world.Shell("c++ -std=c++20 -O1 -I'" PERFLAB_SOURCE_DIR "' '" PERFLAB_SOURCE_DIR
              "/tests/bench/suites/google_benchmark.cc' -lbenchmark -o bench\n"
              "export BENCHMARKS=6 BENCHMARK_MIN_TIME=0.001 BENCHMARK_REPETITIONS=3\n"
              "./bench --benchmark_color=true --benchmark_out=1.json >1.txt 2>&1\n"
              "./bench --benchmark_format=csv --benchmark_out=2.json >2.csv 2>&1");
  ExpectSameTimes(world, "1.json", "1.txt", 0.01);
  ExpectSameTimes(world, "2.json", "2.csv", 1e-4);
}

TEST(RealOutputs, OfHyperfine) {
  const World world;
  world.Shell(
      "hyperfine -N -r 3 -L word 'a,b' 'echo {word}, too' --export-json 1.json --export-csv 1.csv");
  ExpectSameTimes(world, "1.json", "1.csv", 1e-9);
}

TEST(RealOutputs, OfGo) {
  SKIP_WITHOUT_HARNESS("/usr/bin/go");
  const World world;
  world.Shell(
      "GO111MODULE=off /usr/bin/go test -bench=. -benchtime=1ms '" PERFLAB_SOURCE_DIR
      "/tests/bench/suites/work_test.go' >1.txt; /usr/bin/go tool test2json <1.txt >1.json");
  ExpectSameTimes(world, "1.txt", "1.json", 0);
}

}  // namespace
}  // namespace perflab::test
