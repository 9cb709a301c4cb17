#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

constexpr const char* kLocalRun = "run --local --base HEAD~1 --diff HEAD --rounds 6";

TEST(Suite, MeasuresUncommittedWorkWithoutTouchingTheRepository) {
  const World world;
  CommitScriptedSlowdown(world, "build = 'cp extra cost || true'");
  world.Shell("git update-index --assume-unchanged bench.sh; sed -i s/rest,50/rest,70/ bench.sh");
  world.Write("extra", "800");
  const std::string list = "git status --short; find .git -type f | sort";
  const std::string before = world.Shell(list);
  const Outcome run = world.Data("run --local --base HEAD --diff . --rounds 6");
  EXPECT_EQ(run.Row({{"benchmark", "rest"}})["diff"], 70);
  const Json row = run.Row({{"benchmark", "work"}});
  EXPECT_EQ(row["diff"], 800);
  EXPECT_EQ(row["diff_name"], "working tree");
  EXPECT_EQ(world.Shell(list), before);
}

TEST(Suite, BuildsEachRevisionOnceButSetsUpInEveryJob) {
  const World world;
  CommitScriptedSlowdown(world, "build = 'echo >>~/builds'\nsetup = 'echo >>~/setups'");
  world.Data(kLocalRun);
  world.Data(kLocalRun);
  EXPECT_EQ(Contents(world / "builds").size(), 2);
  EXPECT_EQ(Contents(world / "setups").size(), 4);
}

TEST(Suite, TakesItsSourceFromAUrlOrAShallowClone) {
  World world;
  CommitScriptedSlowdown(world);
  world.Commit({{"cost", "400"}});
  world.Shell(
      "git clone -q --depth 2 file://$PWD ~/shallow; sed \"s|'[.]'|'file://$PWD'|; s|'p'|'q'|\" "
      "perflab.toml >~/url.toml");
  world.Up();
  for (const std::string config : {"~/url.toml", "~/shallow/perflab.toml"}) {
    const Outcome run = world.Data("run --base HEAD~1 --diff HEAD --rounds 1 --config " + config);
    EXPECT_EQ(run.Row({{"benchmark", "work"}})["diff"], 400);
  }
}

TEST(Suite, FetchesReleasesAndKeepsItsBenchmarksInARepositoryOfTheirOwn) {
  const World world;
  world.Commit({{"bench.sh", R"(printf 'benchmark,value\nwork,%s\n' $(cat "$1/cost"))"}});
  world.Shell("echo 100 >~/6.0-linux; echo 300 >~/7.0-linux");
  world.Write("perflab.toml", R"(project = "runtime"
      [suites.micro]
      repository = "."
      fetch = "test -n {arch} && cp ~/{revision}-{os} {product}/cost"
      run = ["sh", "bench.sh", "{product}"])");
  const Json row =
      world.Data("run --local --base 6.0 --diff 7.0 --rounds 6").Row({{"benchmark", "work"}});
  EXPECT_EQ(row["verdict"], "Slower");
  EXPECT_EQ(row["diff_name"], "7.0");
}

TEST(Suite, ComparesConfigurationsOfOneRevision) {
  const World world;
  world.Commit({{"perflab.toml", ProjectWith(R"(
      run = 'echo benchmark,value; echo work,$(($SCALE * {cost}))'
      env = { SCALE = 1 }
      [configurations.jit]
      vars = { cost = 100 }
      [configurations.aot]
      vars = { cost = 50 }
      [configurations.debug]
      vars = { cost = 100 }
      env = { SCALE = 3 })")}});
  const std::string run =
      "run --local --revision HEAD --rounds 6 --base-configuration jit --diff-configuration aot";
  EXPECT_EQ(world.Data(run).Row({{"configuration", "jit vs aot"}})["verdict"], "Faster");
  EXPECT_THAT(world.Perflab(run + " --diff-configuration debug").out,
              testing::ContainsRegex("debug. +300.0 ns .* 3.00 "));
}

TEST(Suite, TimesACommandAndItsChildren) {
  const World world;
  const std::string project = ProjectWith("format = 'command'\nrun = 'sh work.sh'");
  world.Commit({{"perflab.toml", project}, {"work.sh", "true"}});
  world.Commit({{"work.sh", "dd if=/dev/zero of=/dev/null bs=64M count=1; sleep 0.1"}});
  const Outcome run = world.Data(kLocalRun);
  EXPECT_GE(run.Row({{"benchmark", "micro"}, {"metric", "time"}})["diff"], 1e8);
  EXPECT_GT(run.Row({{"metric", "cpu_time"}})["diff"], 0);
  const Json memory = run.Row({{"metric", "peak_memory"}});
  EXPECT_LT(memory["base"], 8 << 20);
  EXPECT_GT(memory["diff"], 64 << 20);
}

TEST(Suite, AListCommandLetsAFilterSkipBenchmarks) {
  const World world;
  world.Commit({{"perflab.toml", ProjectWith(R"(
      list = "echo 'a b'; echo c"
      run = "echo {benchmark} >>~/launched; echo benchmark,value; echo {benchmark},1")")}});
  world.Data("run --local --revision HEAD --rounds 2 --filter 'a*'");
  EXPECT_EQ(Contents(world / "launched"), "a b\na b\n");
}

TEST(Suite, AFilterMayNameAGoFunctionWithoutItsPackage) {
  const World world;
  world.Commit({{"perflab.toml", ProjectWith("run = 'sh like-go.sh -test.bench=.'")},
                {"like-go.sh", R"(case $2 in
                    -test.list*) printf 'BenchmarkJoin\nBenchmarkSort\nok\tx.io/a\t0.1s\n' ;;
                    *) printf 'pkg: x.io/a\nBenchmarkJoin/a-2 9 5 ns/op\nPASS\n' ;;
                    esac)"}});
  EXPECT_EQ(world.Data("run --local --revision HEAD --filter BenchmarkJoin")
                .Row({{"status", "ok"}})["benchmark"],
            "x.io/a.BenchmarkJoin/a-2");
}

TEST(Suite, AHarnessMayExitWithAnErrorAfterItsListing) {
  const World world;
  world.Commit({{"perflab.toml", ProjectWith("run = 'sh like-go.sh -test.bench=.'")},
                {"like-go.sh", R"(case $2 in
                    -test.list*) printf 'BenchmarkJoin\nBenchmarkSort\n'; exit 1 ;;
                    *) echo "$2" >>~/launched; echo 'BenchmarkJoin 9 5 ns/op' ;;
                    esac)"}});
  world.Data("run --local --revision HEAD --rounds 1 --filter BenchmarkJoin");
  EXPECT_EQ(Contents(world / "launched"), "-test.bench=^(BenchmarkJoin)$\n");
}

TEST(Suite, InitWritesAProjectThatRuns) {
  const World world;
  ASSERT_EQ(world.Perflab("init").status, 0);
  EXPECT_THAT(world.Perflab("init").err, HasSubstr("exists already"));
  world.Shell("echo '#!/bin/sh' >benchmark; chmod +x benchmark");
  world.Commit({});
  EXPECT_EQ(world.Data("run --local --revision HEAD").Row({{"metric", "time"}})["status"], "ok");
}

TEST(Suite, ReadsAProjectFileAsWindowsSavesIt) {
  const World world;
  CommitScriptedSlowdown(world);
  world.Shell(
      "sed 's/$/\\r/' perflab.toml | iconv -t UTF-16 >utf16.toml; (printf '\\357\\273\\277'; cat "
      "perflab.toml) >bom.toml");
  for (const std::string file : {"utf16.toml", "bom.toml"}) {
    EXPECT_EQ(world.Data(kLocalRun + (" --config " + file))
                  .Row({{"benchmark", "work"}})["ratio_high"]
                  .get<float>(),
              0.5F);
  }
}

TEST(RealBenchmarks, AFilterReachesGoogleBenchmark) {
  const World world;
  world.Shell("$EXAMPLES/make-repository.sh .");
  const Outcome run =
      world.Data("run --local --revision HEAD --configuration gcc --rounds 2 --filter 'Check*'");
  EXPECT_EQ(run.Row({{"metric", "time"}})["benchmark"], "Checksum");
}

TEST(RealBenchmarks, HyperfineRunsThroughTheLab) {
  const World world;
  const std::string project =
      ProjectWith("run = \"hyperfine -N --runs 3 --export-json {output} 'sh work.sh'\"");
  world.Commit({{"perflab.toml", project}, {"work.sh", "true"}});
  world.Commit({{"work.sh", "sleep 0.2"}});
  const Json row = world.Data(kLocalRun).Row({{"benchmark", "sh work.sh"}});
  EXPECT_EQ(row["verdict"], "Slower");
  EXPECT_GE(row["diff"], 2e8);
}

}  // namespace
}  // namespace perflab::test
