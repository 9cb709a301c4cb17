#include "tests/harnesses/harness_run.h"

namespace perflab::test {
namespace {

constexpr const char* kJmhSource = R"java(package app;
import org.openjdk.jmh.annotations.*;
public class B {
  @State(Scope.Thread) public static class Text { @Param({"bad", "x, (y*)"}) public String text; }
  @Benchmark public void breaks() {
    if (new java.io.File("breaks.marker").exists()) throw new IllegalStateException("new bug");
  }
  @Benchmark public void fails() { throw new ArithmeticException("wrong sum"); }
  @Benchmark public void größe$1(Text state) {
    if (state.text.equals("bad")) throw new IllegalArgumentException("bad case");
  }
  @Benchmark public void skips() { throw new Error("it was to be excluded"); }
}
)java";

// JMH has no way to skip but to exclude.
TEST(RealJmh, NoBenchmarkCostsAnotherItsResults) {
  SKIP_WITHOUT_HARNESS(Tools() + "/jmh/done");
  const World world;
  world.Write("B.java", kJmhSource);
  world.Shell(
      absl::StrCat("cp -R '", Tools(), "/jmh/lib' ~/lib; ",
                   "LC_ALL=C.UTF-8 javac -J-XX:TieredStopAtLevel=1 -cp ~/lib/'*' -d ~/classes ",
                   "-processor org.openjdk.jmh.generators.BenchmarkProcessor B.java"));
  const std::string suite =
      "env = { LC_ALL = 'C.UTF-8' }\n"
      "run = 'java -XX:TieredStopAtLevel=1 -Djmh.ignoreLock=true -cp \"$HOME/classes:$HOME/lib/*\" "
      "org.openjdk.jmh.Main -e skips -bm ss -wi 0 -i 1 -rf json -rff {output} -f ";
  for (const std::string batch : {"1", "2", "'all'"}) {
    SCOPED_TRACE("batch = " + batch);
    // Forks take most of the time, so only one way of launching has them.
    const int forks = batch == "'all'" ? 1 : 0;
    const Outcome run =
        RunSides(world, absl::StrCat(suite, forks, "'\nbatch = ", batch), "breaks.marker");
    ExpectMeasured(run, {"app.B.größe$1(text=x, (y*))"});
    ExpectStatus(run, "app.B.größe$1(text=bad)", "failed", "IllegalArgumentException: bad case");
    ExpectStatus(run, "app.B.fails", "failed",
                 "on both sides: java.lang.ArithmeticException: wrong sum");
    ExpectStatus(run, "app.B.breaks", "failed",
                 "on the diff side: java.lang.IllegalStateException: new bug");
    EXPECT_EQ(run.Rows().size(), 4) << run.out;
    ExpectFailureNaming(run, "wrong sum");
  }
}

}  // namespace
}  // namespace perflab::test
