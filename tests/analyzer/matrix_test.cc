#include "analyzer/matrix/row_scope.h"
#include "formats/core/platform_names.h"
#include "tests/analyzer/matrix_inputs.h"
#include "tests/support/table.h"

namespace perflab::test {
namespace {

formats::Measurement Without(const std::string& benchmark, formats::Outcome outcome) {
  formats::Measurement measurement = Launches(benchmark, {});
  measurement.outcome = outcome;
  return measurement;
}

TEST(Matrix, PutsTheWorstBenchmarkFirst) {
  const v1::Matrix matrix =
      CompareFiles({Launches("faster", Around(100)), Launches("slower", Around(100)),
                    Launches("slowest", Around(100))},
                   {Launches("faster", Around(50)), Launches("slower", Around(120)),
                    Launches("slowest", Around(300))});
  EXPECT_EQ(matrix.rows(0).subject().benchmark(), "slowest");
  EXPECT_EQ(matrix.rows(2).subject().benchmark(), "faster");
}

TEST(Matrix, ListsWhatCannotBeComparedAndLeavesItOutOfTheMean) {
  const v1::Matrix matrix =
      CompareFiles({Launches("half", Around(100)), Launches("eighth", Around(100)),
                    Launches("removed", Around(1)), Launches("failed", Around(1)),
                    Launches("skipped", Around(1))},
                   {Launches("half", Around(200)), Launches("eighth", Around(800)),
                    Launches("added", Around(1)), Without("failed", formats::Outcome::kFailed),
                    Without("skipped", formats::Outcome::kSkipped)});
  EXPECT_EQ(RowOf(matrix, "removed").cells(0).status(), v1::STATUS_REMOVED);
  EXPECT_EQ(RowOf(matrix, "added").cells(0).status(), v1::STATUS_ADDED);
  EXPECT_EQ(RowOf(matrix, "failed").cells(0).status(), v1::STATUS_FAILED);
  EXPECT_EQ(RowOf(matrix, "skipped").cells(0).status(), v1::STATUS_SKIPPED);
  EXPECT_EQ(matrix.platforms(0).ratios(), 2);
  EXPECT_NEAR(matrix.platforms(0).geometric_mean(), 0.25, 1e-9);
}

TEST(Matrix, ShowsTheChangeInAllocationBesideTheTime) {
  const v1::Matrix matrix =
      CompareFiles({Launches("b", Around(100)), Launches("b", {40}, "allocated", "B")},
                   {Launches("b", Around(100)), Launches("b", {64}, "allocated", "B")});
  EXPECT_EQ(matrix.rows(0).subject().metric(), "time");
  EXPECT_EQ(matrix.rows(0).cells(0).allocation_change(), 24);
}

TEST(Matrix, NeverComparesUnlikeUnits) {
  const v1::Matrix matrix = CompareFiles({Launches("b", Around(100), "rate", "req/s")},
                                         {Launches("b", Around(100), "rate", "MB/s")});
  for (const v1::Row& row : matrix.rows()) EXPECT_FALSE(row.cells(0).has_ratio());
  EXPECT_THAT(matrix.notes(), testing::Contains(testing::HasSubstr("mixed units")));
}

TEST(Matrix, FiltersByBenchmarkMetricAndMachine) {
  analyzer::FileResults files;
  for (const char* side : {"base", "diff"}) {
    for (const char* arch : {"arm64", "x64"}) {
      files.Add(arch, side,
                {.facts = {.arch = arch},
                 .measurements = {Launches("sort", Around(9)), Launches("find", Around(9)),
                                  Launches("sort", {8}, "allocated", "B")}});
    }
  }
  const v1::Matrix matrix = files.Compare(
      {"base", "diff"}, Options(R"(filters: "S*" metrics: "allocated" selector: "arch=x64")"));
  ASSERT_EQ(matrix.rows_size(), 1);
  EXPECT_EQ(matrix.rows(0).subject().metric(), "allocated");
  ASSERT_EQ(matrix.platforms_size(), 1);
  EXPECT_EQ(matrix.platforms(0).machine(), "x64");
}

TEST(Matrix, AMachineThatFailedOrNeverRanIsAVisibleRow) {
  PairedRun run;
  run.AddJob("good");
  run.AddRounds(Around(100), Around(200));
  run.AddJob("broken").set_state(v1::STATE_FAILED);
  run.AddLaunch(1, 0, {}).set_failure("build exited with status 1");
  run.AddJob("waiting").set_state(v1::STATE_QUEUED);
  for (const v1::Matrix& matrix : {run.Matrix(), run.StoredMatrix()}) {
    const v1::Row& row = matrix.rows(0);
    ASSERT_EQ(row.cells_size(), 3);
    EXPECT_EQ(row.cells(0).status(), v1::STATUS_FAILED);
    EXPECT_EQ(row.cells(0).message(), "build exited with status 1");
    EXPECT_EQ(row.cells(1).verdict(), v1::VERDICT_SLOWER);
    EXPECT_EQ(row.cells(2).status(), v1::STATUS_SKIPPED);
    EXPECT_EQ(row.scope(), "slower on good; failed on 1 of 3; skipped on 1 of 3");
  }
}

TEST(Matrix, ARoundCountsOnlyIfOneAttemptHasAllOfIt) {
  PairedRun run;
  v1::Job& job = run.AddJob("m");
  run.AddLaunch(0, 6, {100});
  job.set_attempt(2);
  run.AddRounds(Around(100, 6), Around(100, 6));
  run.AddLaunch(1, 6, {100});
  EXPECT_EQ(run.Matrix().rows(0).cells(0).base_count(), 6);
}

TEST(Matrix, ARepeatReplacesADisturbedRoundAndWhatStaysDisturbedIsCounted) {
  PairedRun run;
  run.AddJob("m");
  run.AddRounds({100, 100, 100, 100, 100, 100}, {900, 200, 200, 200, 200, 200});
  run.AddLaunch(0, 0, {100}).set_repeat(1);
  v1::Launch& repeated = run.AddLaunch(1, 0, {200});
  repeated.set_repeat(1);
  repeated.mutable_conditions()->set_disturbance("throttled");
  const v1::Matrix matrix = run.Matrix();
  EXPECT_DOUBLE_EQ(matrix.rows(0).cells(0).ratio_low(), 0.5);
  EXPECT_EQ(matrix.rows(0).cells(0).disturbed(), 1);
  EXPECT_THAT(matrix.notes(), testing::Contains(testing::HasSubstr("Disturbed")));
}

TEST(Scope, SaysOnlyWhenTheRestIsConclusive) {
  const auto scope = [](double spread_on_x64) {
    PairedRun run;
    for (const std::string machine : {"arm64-1", "arm64-2", "x64-1"}) {
      run.AddJob(machine).mutable_facts()->set_arch(machine.substr(0, machine.find('-')));
      run.AddRounds(Values(10, 100),
                    machine == "x64-1" ? Around(100, 10, spread_on_x64) : Around(200));
    }
    return run.Matrix().rows(0).scope();
  };
  EXPECT_EQ(scope(0.01), "slower only on 2 of 2 arm64");
  EXPECT_EQ(scope(0.5), "slower on 2 of 2 arm64; inconclusive on 1 of 3");
}

TEST(Scope, DescribesAPublishedMatrixOf31Platforms) {
  SKIP_WITHOUT_REAL_DATA();
  v1::Matrix matrix;
  v1::Row row;
  for (TableRow& line : SimpleTable(RealData() / "seed-figures/stackwalk-matrix.csv")) {
    v1::Cell& cell = *row.add_cells();
    cell.set_platform(matrix.platforms_size());
    cell.set_verdict(
        Proto<v1::Cell>("verdict: VERDICT_" + absl::AsciiStrToUpper(line["verdict"])).verdict());
    cell.set_inconclusive(line["verdict"] == "Same" &&
                          std::abs(std::log(std::stod(line["ratio"]))) > std::log(1.05));
    v1::Platform& platform = *matrix.add_platforms();
    platform.set_machine(absl::StrCat("m", matrix.platforms_size()));
    platform.mutable_facts()->set_arch(formats::NormaliseArch(line["arch"]));
    platform.mutable_facts()->set_os(formats::NormaliseOs(line["os"]));
    platform.mutable_facts()->set_processor(line["cpu"]);
  }
  EXPECT_THAT(
      analyzer::ScopeOf(row, matrix.platforms()),
      testing::StartsWith(
          "slower on 5 of 7 arm64 and 4 of 18 x64; faster on m7 (Apple M1 Max); inconclusive on "));
}

}  // namespace
}  // namespace perflab::test
