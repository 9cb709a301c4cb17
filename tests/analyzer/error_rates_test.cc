// Replays a recording of one unchanged binary on a busy machine. `./dev bench verdicts` does the
// same with enough trials to measure the rates; these bounds leave room for the few trials here.

#include "tests/analyzer/recorded_lab.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

TEST(ErrorRates, AnUnchangedProgramSeldomGetsAVerdict) {
  SKIP_WITHOUT_REAL_DATA();
  const VerdictRates adaptive = ReplayVerdicts(RecordedNoise(), 1, 0, 1200);
  EXPECT_LE(adaptive.Share(adaptive.slower + adaptive.faster), 0.003);
  EXPECT_GE(adaptive.Share(adaptive.covered), 0.95);
  const VerdictRates fixed = ReplayVerdicts(RecordedNoise(), 1, 20, 1200);
  EXPECT_LE(fixed.Share(fixed.slower + fixed.faster), 0.02);
}

TEST(ErrorRates, NoiseFarAboveTheThresholdGivesNoMoreVerdicts) {
  const VerdictRates rates = ReplayVerdicts({MadeUpWideNoise(0.3)}, 1, 0, 1500);
  EXPECT_LE(rates.Share(rates.slower + rates.faster), 0.002);
}

TEST(ErrorRates, ATenPercentSlowdownIsFoundInFewRounds) {
  SKIP_WITHOUT_REAL_DATA();
  const VerdictRates rates = ReplayVerdicts(RecordedNoise(), 1.1, 0, 1200);
  EXPECT_GE(rates.Share(rates.slower), 0.98);
  EXPECT_EQ(rates.faster, 0);
  // Half of the fixed rounds that find as many.
  EXPECT_LT(rates.Share(rates.rounds), 34);
}

TEST(ErrorRates, BisectionNamesTheRightCommitOrNobody) {
  SKIP_WITHOUT_REAL_DATA();
  const BisectRates step = ReplayBisections(RecordedNoise(), 1.1, 300);
  EXPECT_GE(step.right, 294);
  EXPECT_LE(step.wrong, 1);
  EXPECT_LE(step.launches, 250 * 300);
  EXPECT_EQ(ReplayBisections(RecordedNoise(), 1, 300).wrong, 0);
}

}  // namespace
}  // namespace perflab::test
