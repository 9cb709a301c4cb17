#include "tests/harnesses/harness_run.h"

namespace perflab::test {
namespace {

constexpr const char* kCriterionSource = R"rust(
use criterion::{criterion_group, criterion_main, Criterion};
use std::{path::Path, time::Duration};
fn all(c: &mut Criterion) {
    let broken = Path::new("breaks.marker").exists();
    c.bench_function("first", |b| b.iter(|| 1));
    if !broken { c.bench_function("skips", |b| b.iter(|| 1)); }
    c.bench_function("größe: <a|b> (c*) \"$d\" [e]\\", |b| b.iter(|| 1));
    c.bench_function("breaks", |b| b.iter(|| assert!(!broken, "new bug")));
    c.bench_function("fails", |b| b.iter(|| -> u8 { panic!("wrong sum") }));
    c.bench_function("last", |b| b.iter(|| 1));
}
criterion_group! {
    name = benches;
    config = Criterion::default().without_plots().sample_size(10).nresamples(1001)
        .warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_millis(5));
    targets = all
}
criterion_main!(benches);
)rust";

// Criterion has no way to skip but not to register, and none to fail but to panic.
TEST(RealCriterion, NoBenchmarkCostsAnotherItsResultsUnlessTheSuiteIsLaunchedWhole) {
  SKIP_WITHOUT_HARNESS(Tools() + "/criterion/done");
  const World world;
  world.Write("bench.rs", kCriterionSource);
  world.Shell(absl::StrCat(
      "from='", Tools(), "/criterion'; /usr/bin/rustc --edition 2021 bench.rs -o ~/bench ",
      R"(--extern criterion="$from/libcriterion.rlib" -L "$from/target/release/deps")"));
  const std::string suite = "run = 'CRITERION_HOME={output} ~/bench --bench'\nbatch = ";
  for (const std::string batch : {"1", "9", "'all'"}) {
    SCOPED_TRACE("batch = " + batch);
    const Outcome run = RunSides(world, suite + batch, "breaks.marker");
    ExpectMeasured(run, {"first", R"x(größe: <a|b> (c*) "$d" [e]\)x"});
    ExpectStatus(run, "skips", "removed", "");
    ExpectStatus(run, "breaks", "failed", "new bug");
    ExpectStatus(run, "fails", "failed", "wrong sum");
    ExpectFailureNaming(run, "new bug");
    if (batch == "'all'") {
      EXPECT_THAT(run.err, testing::HasSubstr("set batch to a number"));
    } else {
      ExpectMeasured(run, {"last"});
    }
  }
}

}  // namespace
}  // namespace perflab::test
