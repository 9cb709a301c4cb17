#include "tests/harnesses/harness_run.h"

namespace perflab::test {
namespace {

constexpr const char* kGoSource = R"go(package a
import ("os"; "testing")
func has(marker string) bool { _, err := os.Stat(marker); return err == nil }
func BenchmarkFirst(b *testing.B) { b.Log("it takes 5 ns/op") }
func BenchmarkSkips(b *testing.B) { b.Skip("no GPU") }
func BenchmarkFails(b *testing.B) { b.Fatal("wrong sum") }
func BenchmarkBreaks(b *testing.B) {
  if b.N > 1 && has("breaks.marker") { b.Fatal("new bug") }
  if has("dies.marker") { panic("out of range") }
}
func BenchmarkGröße(b *testing.B) {
  b.Run("skips", func(b *testing.B) { if b.N > 1 { b.Skip("too slow") } })
  b.Run("fails", func(b *testing.B) { b.Fatal("bad case") })
  b.Run(`a|b (c*) "$d"`, func(b *testing.B) {})
}
func BenchmarkLast(b *testing.B) {}
)go";

// With one processor, Go adds no number to a name.
constexpr const char* kGoSuite =
    "env = { GOMAXPROCS = 1 }\nrun = '~/bench -test.bench=. -test.benchtime=50x";

TEST(RealGo, NoBenchmarkCostsAnotherItsResults) {
  SKIP_WITHOUT_HARNESS("/usr/bin/go");
  const World world;
  world.Commit({{"go.mod", "module x.io/a\n"}, {"a_test.go", kGoSource}});
  world.Shell("GOPROXY=off /usr/bin/go test -vet=off -c -o ~/bench");
  const std::string name = "x.io/a.Benchmark";
  const Words sound = {name + "First", name + R"x(Größe/a|b_(c*)_"$d")x", name + "Last"};
  for (const std::string& batch : Batches()) {
    SCOPED_TRACE("batch = " + batch);
    // A whole suite is launched as written, and Go tells of skips only with -v.
    const Outcome run = RunSides(
        world, absl::StrCat(kGoSuite, batch == "'all'" ? " -test.v" : "", "'\nbatch = ", batch),
        "breaks.marker");
    ExpectMeasured(run, sound);
    ExpectStatus(run, name + "Skips", "skipped", "no GPU");
    ExpectStatus(run, name + "Größe/skips", "skipped", "too slow");
    ExpectStatus(run, name + "Größe/fails", "failed", "bad case");
    ExpectStatus(run, name + "Fails", "failed", "on both sides: a_test.go:6: wrong sum");
    ExpectStatus(run, name + "Breaks", "failed", "on the diff side: a_test.go:8: new bug");
    ExpectFailureNaming(run, "wrong sum");
  }

  const Outcome died = RunSides(world, absl::StrCat(kGoSuite, "'\nbatch = 9"), "dies.marker");
  ExpectMeasured(died, sound);
  ExpectStatus(died, name + "Breaks", "failed", "on the diff side: panic: out of range");
  ExpectFailureNaming(died, "panic: out of range");

  const Outcome numbered = RunSides(world, absl::StrCat(kGoSuite, " -test.cpu=2'"), "dies.marker",
                                    "--filter '*Breaks*'");
  ExpectStatus(numbered, name + "Breaks-2", "failed", "panic: out of range");

  const Outcome skipped =
      RunSides(world, absl::StrCat(kGoSuite, "'"), "none.marker", "--filter '*Skips'");
  EXPECT_EQ(skipped.status, 0) << skipped.err;
  ExpectStatus(skipped, name + "Skips", "skipped", "no GPU");
}

}  // namespace
}  // namespace perflab::test
