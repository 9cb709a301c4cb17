#include "tests/harnesses/harness_run.h"

namespace perflab::test {
namespace {

constexpr const char* kCatch2Source = R"source(
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#include <unistd.h>
bool Has(const char* marker) { return access(marker, F_OK) == 0; }
TEST_CASE("*Größe, [x] \"$y\" ~<z>\\ & *", "[bench]") { BENCHMARK("c <&> \"d\"") { return 1; }; }
TEST_CASE("Skips", "[bench]") { SKIP("no GPU"); }
TEST_CASE("Fails", "[bench]") { REQUIRE(1 + 1 == 3); }
TEST_CASE("Breaks", "[bench]") {
  if (Has("dies.marker")) abort();
  BENCHMARK("b") { return Has("breaks.marker") ? throw std::runtime_error("new bug") : 1; };
}
TEST_CASE("Last", "[bench]") { BENCHMARK("e") { return 1; }; }
)source";

constexpr const char* kCatch2Suite =
    "run = 'exec ~/bench --order decl --benchmark-samples 3 --benchmark-resamples 10 "
    "--benchmark-warmup-time 1 -r xml -o {output}'\nbatch = ";

TEST(RealCatch2, NoBenchmarkCostsAnotherItsResults) {
  SKIP_WITHOUT_HARNESS(Tools() + "/harnesses/include/catch2");
  const World world;
  world.Write("bench.cc", kCatch2Source);
  world.Shell(CondaCompiler() + "bench.cc -lCatch2Main -lCatch2 -o ~/bench");
  // A name has its test case in front only if the suite was listed, in spite of its -o.
  const Words listed = {R"x(*Größe, [x] "$y" ~<z>\ & */c <&> "d")x", "Last/e"};
  for (const std::string& batch : Batches()) {
    SCOPED_TRACE("batch = " + batch);
    const bool whole = batch == "'all'";
    const Outcome run = RunSides(world, kCatch2Suite + batch, "breaks.marker");
    ExpectMeasured(run, whole ? Words{"c <&> \"d\"", "e"} : listed);
    ExpectStatus(run, "Skips", "skipped", "no GPU");
    ExpectStatus(run, "Fails", "failed", "on both sides: REQUIRE(1 + 1 == 3) failed");
    ExpectStatus(run, whole ? "b" : "Breaks/b", "failed", "on the diff side: new bug");
    ExpectFailureNaming(run, "1 + 1 == 3");
  }

  const Outcome died = RunSides(world, absl::StrCat(kCatch2Suite, 9), "dies.marker");
  ExpectMeasured(died, listed);
  ExpectStatus(died, "Breaks", "failed", "SIGABRT");
  ExpectStatus(died, "Breaks/b", "failed", "SIGABRT");
  ExpectFailureNaming(died, "crashed with signal 6");

  const Outcome skipped =
      RunSides(world, absl::StrCat(kCatch2Suite, 1), "none.marker", "--filter Skips");
  EXPECT_EQ(skipped.status, 0) << skipped.err;
  ExpectStatus(skipped, "Skips", "skipped", "no GPU");
}

}  // namespace
}  // namespace perflab::test
