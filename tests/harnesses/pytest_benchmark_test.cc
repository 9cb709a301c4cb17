#include "tests/harnesses/harness_run.h"

namespace perflab::test {
namespace {

// By itself, pytest-benchmark takes over a second to describe the processor.
constexpr const char* kPytestConfiguration = R"py(
import pytest_benchmark.plugin
pytest_benchmark.plugin.get_cpu_info = dict
)py";

constexpr const char* kPytestSource = R"py(
import os, pytest
def test_first(benchmark): benchmark(int)
def test_first_skips(benchmark): pytest.skip("no GPU")
def test_first_fails(benchmark): benchmark(int, "one")
class TestMore:
    def test_breaks(self, benchmark):
        if os.path.exists("dies.marker"): os._exit(7)
        benchmark(int)
        assert not os.path.exists("breaks.marker"), "new bug"
@pytest.mark.parametrize("text", ["a - (b) or not '$c' [é]"])
def test_last(benchmark, text): benchmark(len, text)
)py";

constexpr const char* kPytestSuite =
    "env = { PYTEST_DISABLE_PLUGIN_AUTOLOAD = 1 }\n"
    "run = '/usr/bin/python3 -m pytest -p pytest_benchmark.plugin --benchmark-max-time=0.001 "
    "--benchmark-json={output} speed";

TEST(RealPytestBenchmark, NoBenchmarkCostsAnotherItsResults) {
  SKIP_WITHOUT_HARNESS("/usr/lib/python3/dist-packages/pytest_benchmark");
  const World world;
  // With its root in a subfolder, pytest's log and its results give a test different paths.
  world.Commit({{"speed/pytest.ini", "[pytest]\n"},
                {"speed/conftest.py", kPytestConfiguration},
                {"speed/test_a.py", kPytestSource}});
  const std::string name = "test_a.py::";
  const Words sound = {name + "test_first", name + R"x(test_last[a - (b) or not '$c' [\xe9]])x"};
  for (const std::string& batch : Batches()) {
    SCOPED_TRACE("batch = " + batch);
    // A whole suite is launched as written, and pytest names what it skips only with -v.
    const bool whole = batch == "'all'";
    const Outcome run =
        RunSides(world, absl::StrCat(kPytestSuite, whole ? " -v" : " -q -x", "'\nbatch = ", batch),
                 "breaks.marker");
    ExpectMeasured(run, sound);
    // Nothing but the log then names a test without a result.
    const std::string unmeasured = whole ? "speed/" + name : name;
    ExpectStatus(run, unmeasured + "test_first_skips", "skipped", "no GPU");
    ExpectStatus(run, unmeasured + "test_first_fails", "failed", "ValueError: invalid literal");
    ExpectStatus(run, name + "TestMore::test_breaks", "failed",
                 "on the diff side: AssertionError: new bug");
    ExpectFailureNaming(run, "ValueError: invalid literal");
  }

  const Outcome died = RunSides(world, absl::StrCat(kPytestSuite, "'\nbatch = 9"), "dies.marker",
                                "--filter '*breaks' --filter '*last*'");
  ExpectMeasured(died, {sound.back()});
  ExpectStatus(died, name + "TestMore::test_breaks", "failed", "exited with status 7");
  ExpectFailureNaming(died, "exited with status 7");

  const Outcome skipped =
      RunSides(world, absl::StrCat(kPytestSuite, "'"), "none.marker", "--filter '*skips'");
  EXPECT_EQ(skipped.status, 0) << skipped.err;
  ExpectStatus(skipped, name + "test_first_skips", "skipped", "no GPU");
}

}  // namespace
}  // namespace perflab::test
