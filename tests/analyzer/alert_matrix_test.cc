#include "analyzer/matrix/alert_matrix.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

TEST(AlertMatrix, KeepsWhatShowsTheChangeOrWasPairedAndFillsInTheRest) {
  const auto stored = Proto<v1::Matrix>(R"pb(
    platforms { machine: "shows" }
    platforms { machine: "paired" }
    platforms { machine: "unsure" }
    platforms { machine: "spared" }
    rows { subject { benchmark: "other" } }
    rows {
      subject { benchmark: "b" }
      cells { platform: 0 status: STATUS_OK verdict: VERDICT_SLOWER ratio: 0.4 }
      cells { platform: 1 status: STATUS_OK verdict: VERDICT_SAME ratio: 1 basis: BASIS_ROUNDS }
      cells { platform: 2 status: STATUS_OK verdict: VERDICT_SAME ratio: 0.7 inconclusive: true }
      cells { platform: 3 status: STATUS_OK verdict: VERDICT_SAME ratio: 0.99 }
    })pb");
  auto alert = Proto<v1::Alert>("kind: KIND_REGRESSION");
  for (const char* machine : {"absent", "unsure", "paired", "shows"}) {
    v1::Movement& movement = *alert.mutable_finding()->add_movements() =
        Proto<v1::Movement>("subject { benchmark: 'b' } before: 10 after: 20");
    movement.set_machine(machine);
  }
  const v1::Matrix matrix = analyzer::MatrixOfAlert(stored, alert);
  ASSERT_EQ(matrix.rows_size(), 1);
  std::vector<std::string> cells;
  for (const v1::Cell& cell : matrix.rows(0).cells()) {
    cells.push_back(absl::StrCat(matrix.platforms(static_cast<int>(cell.platform())).machine(), " ",
                                 cell.ratio(), cell.basis() == v1::BASIS_HISTORY ? " levels" : ""));
  }
  EXPECT_THAT(cells, testing::ElementsAre("shows 0.4", "paired 1", "unsure 0.5 levels",
                                          "spared 0.99", "absent 0.5 levels"));
  EXPECT_THAT(matrix.notes(), testing::Contains(testing::HasSubstr("its series' levels")));
}

}  // namespace
}  // namespace perflab::test
