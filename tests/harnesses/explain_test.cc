#include "absl/strings/str_replace.h"
#include "tests/harnesses/harness_run.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

// The working tree has `after` where HEAD has `before`. Gives the first row.
Json Explained(const World& world, const std::string& file, const std::string& source,
               const std::string& before, const std::string& after, const std::string& filter) {
  world.Write(file, absl::StrReplaceAll(source, {{before, after}}));
  const Outcome outcome =
      world.Data("explain --local --base HEAD --diff . -o ~/profiles --filter " + filter);
  EXPECT_FALSE(outcome.Rows().empty()) << outcome.err;
  return outcome.Rows().at(0);
}

TEST(Explain, NamesMoreWorkAndAllocationInGo) {
  SKIP_WITHOUT_HARNESS("/usr/bin/go");
  const std::string source = R"(package a
import "testing"
var kept []byte
//go:noinline
func mix(steps int) (sum int) { for i := 0; i < steps; i++ { sum = sum*31 + i }; return }
//go:noinline
func check(steps int) (sum int) {
  for i := 0; i < 1*steps; i++ { sum = sum*17 + i }
  return
}
func BenchmarkAll(b *testing.B) {
  b.Run("wanted", func(b *testing.B) { for i := 0; i < b.N; i++ { mix(100); check(100) } })
  b.Run("other", func(b *testing.B) { for i := 0; i < b.N; i++ { mix(9000) } })
}
)";
  const World world;
  world.Commit(
      {{"go.mod", "module x.io/a\n"},
       {"a_test.go", source},
       {"perflab.toml",
        ProjectWith("build = 'go test -vet=off -c -o bench'\nrun = './bench -test.bench=.'")}});
  const Json work = Explained(world, "a_test.go", source, "1*steps", "6*steps", "'*All/wanted*'");
  EXPECT_THAT(work["summary"], HasSubstr("more work in x.io/a.check, at a_test.go:8."));
  EXPECT_THAT(world.Shell("go tool pprof -top ~/profiles/diff/pprof/cpu.pprof"),
              HasSubstr("a.check"));
  const Json allocation = Explained(world, "a_test.go", source, "  return\n}",
                                    "  kept = make([]byte, 9000)\n  return\n}", "'*All/wanted*'");
  EXPECT_THAT(allocation["summary"], HasSubstr("more allocation in x.io/a.check, at a_test.go:9."));
}

TEST(Explain, NamesMoreWorkInJava) {
  SKIP_WITHOUT_HARNESS(Tools() + "/jmh/done");
  const std::string source = R"(package app;
import org.openjdk.jmh.annotations.*;
@State(Scope.Thread) public class B {
  @Param({"2000", "9"}) public int steps;
  long mix() { long sum = 0; for (int i = 0; i < steps; i++) sum = sum * 31 + i; return sum; }
  @CompilerControl(CompilerControl.Mode.DONT_INLINE) long check() {
    long sum = 0; for (int i = 0; i < 1 * steps; i++) sum = sum * 17 + i;
    return sum;
  }
  @Benchmark public long all() { return mix() + check(); }
}
)";
  const World world;
  world.Shell(absl::StrCat("cp -R '", Tools(), "/jmh/lib' ~/lib"));
  world.Commit(
      {{"src/app/B.java", source},
       {"perflab.toml",
        ProjectWith(
            "build = 'javac -cp \"$HOME/lib/*\" -d classes -processor "
            "org.openjdk.jmh.generators.BenchmarkProcessor src/app/B.java'\n"
            "run = 'java -Djmh.ignoreLock=true -cp \"classes:$HOME/lib/*\" org.openjdk.jmh.Main -f "
            "1 -wi 1 -w 200ms -i 1 -r 400ms -rf json -rff {output}'")}});
  const Json row = Explained(world, "src/app/B.java", source, "1 * steps", "8 * steps",
                             "'*steps=2000*' --rounds 6");
  EXPECT_THAT(row["summary"], HasSubstr("more work in app.B.check, at src/app/B.java:7."));
  EXPECT_THAT(world.Shell("jfr summary ~/profiles/base/jfr/profile.jfr"),
              HasSubstr("jdk.ExecutionSample"));
  if (world.Shell("perf stat -x, -e instructions:u true 2>&1 | grep -c '^[1-9]' || true") == "0") {
    ExpectFailureNaming(
        world.Perflab("run --local --revision HEAD --rounds 1 --measure instructions"),
        "on a JIT or an interpreter, counting instructions needs hardware counters");
  }
}

TEST(Explain, NamesMoreWorkAndASleepInPython) {
  SKIP_WITHOUT_HARNESS("/usr/lib/python3/dist-packages/pytest_benchmark");
  const std::string source = R"(import time
def mix(steps): return sum(step * 31 for step in range(steps))
def check(steps):
    total = 0
    for step in range(1 * steps): total += step
    return total
def test_all(benchmark): benchmark(lambda: mix(300) + check(300))
def test_all_else(benchmark): benchmark(mix, 9000)
)";
  const World world;
  world.Commit({{"test_a.py", source},
                {"perflab.toml",
                 ProjectWith("run = '/usr/bin/python3 -m pytest --benchmark-json={output}'")}});
  const Json work = Explained(world, "test_a.py", source, "1 * steps", "20 * steps", "'*test_all'");
  EXPECT_THAT(work["summary"], HasSubstr("more work in test_a.check, at test_a.py:3."));
  EXPECT_THAT(Contents(world / "profiles/diff.folded"),
              testing::ContainsRegex("<lambda>;test_a.check [0-9]+"));
  const Json sleep = Explained(world, "test_a.py", source, "total = 0",
                               "total = 0; time.sleep(0.001)", "'*test_all'");
  EXPECT_THAT(sleep["summary"], HasSubstr("more waiting in test_a.check"));
}

}  // namespace
}  // namespace perflab::test
