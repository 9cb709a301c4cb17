// The expected values are from SciPy 1.10. Its tests give the p-values, and each interval is the
// range of shifts that its test does not reject at 5%.
#include <numeric>
#include <random>

#include "analyzer/statistics/descriptive.h"
#include "analyzer/statistics/rank_tests.h"
#include "tests/support/testing.h"

namespace perflab::statistics {
namespace {

TEST(Statistics, SortValuesAgreesWithTheLibrary) {
  std::mt19937 random(1);
  for (size_t count = 0; count < 80; ++count) {
    std::vector<double> values(count);
    for (double& value : values) value = static_cast<double>(random() % 40) - 9;
    std::vector<double> expected = values;
    std::ranges::sort(expected);
    statistics::SortValues(values);
    EXPECT_EQ(values, expected);
  }
}

// In NumPy: (i * i * factor + 7 * i) % modulus / 1000 + offset, for i from 1.
std::vector<double> Sequence(int count, int factor, int modulus, double offset) {
  std::vector<double> values;
  for (int i = 1; i <= count; ++i)
    values.push_back((i * i * factor + 7 * i) % modulus / 1000.0 + offset);
  return values;
}

void ExpectShift(const Shift& found, std::array<double, 4> expected) {
  EXPECT_NEAR(found.estimate, expected[0], 1e-9);
  ASSERT_TRUE(found.interval);
  EXPECT_NEAR(found.interval->low, expected[1], 1e-9);
  EXPECT_NEAR(found.interval->high, expected[2], 1e-9);
  EXPECT_NEAR(found.p_value / expected[3], 1, 1e-9);
}

TEST(Statistics, PairedShiftAgreesWithScipysWilcoxon) {
  const auto of = [](int pairs) { return PairedShift(Sequence(pairs, 37, 1009, -0.3003), 0.95); };
  ExpectShift(of(6), {0.0647, -0.2563, 0.6597, 0.5625});
  ExpectShift(of(10), {0.1482, -0.1013, 0.3827, 0.232421875});
  ExpectShift(of(20), {0.1297, 0.0202, 0.2712, 0.0440540313721});
  ExpectShift(of(50), {0.1822, 0.0742, 0.2737, 0.000815604882549});
  ExpectShift(of(80), {0.17345, 0.0902, 0.2462, 2.67919469408e-05});
}

// Of 20 tosses, at most 5 are heads 21,700 times in 2^20, and at most 3 are 1,351 times.
TEST(Statistics, MedianShiftFollowsTheBinomialDistribution) {
  std::vector<double> values(20);
  std::iota(values.begin(), values.end(), -2.5);
  ExpectShift(MedianShift(values, 0.95), {7, 2.5, 11.5, 2 * 1351.0 / (1U << 20U)});
  EXPECT_FALSE(MedianShift(std::span(values).first(5), 0.95).interval);
}

TEST(Statistics, UnpairedShiftAgreesWithScipysMannWhitney) {
  const auto of = [](int first, int second) {
    return UnpairedShift(Sequence(first, 37, 1009, 0.1003), Sequence(second, 53, 997, 0), 0.95);
  };
  ExpectShift(of(5, 5), {0.0913, -0.4217, 0.6973, 0.690476190476});
  ExpectShift(of(8, 13), {0.0823, -0.2237, 0.4053, 0.500211312595});
  ExpectShift(of(30, 30), {0.0718, -0.0877, 0.2223, 0.328034557352});
  ExpectShift(of(70, 45), {0.1083, 0.0043, 0.2283, 0.0445791219449});
}

TEST(Statistics, TiesAndZerosAreCorrectedAsInScipy) {
  const std::vector<double> differences = {1, 1, 2, -1, 0, 3, 3, 3, -2, 4, 0, 5};
  EXPECT_NEAR(PairedShift(differences, 0.95).p_value, 0.035564379058193644, 1e-12);
  const std::vector<double> first = {1, 2, 2, 3, 3, 3, 7};
  const std::vector<double> second = {2, 3, 4, 4, 5, 7, 8, 8};
  EXPECT_NEAR(UnpairedShift(first, second, 0.95).p_value, 0.05248130584343236, 1e-12);
}

TEST(Statistics, MomentsAgreeWithScipy) {
  const std::vector<double> values = Sequence(20, 37, 1009, 0);
  EXPECT_NEAR(Median(values), 0.37, 1e-12);
  EXPECT_NEAR(Mean(values), 0.4389, 1e-12);
  EXPECT_NEAR(StandardDeviation(values), 0.2771414041509079, 1e-12);
  EXPECT_NEAR(MarginOfError(values, 0.999), 0.24065738627880898, 1e-9);
}

TEST(Statistics, FivePairsGiveNoInterval) {
  EXPECT_FALSE(PairedShift(Sequence(5, 37, 1009, 1), 0.95).interval);
}

// Of 1,000 sets of normal values, every second value moved by `gap` standard deviations.
int CountOverMValue(double limit, size_t count, double gap) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal(100, 1);
  int over = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<double> values(count);
    for (size_t at = 0; at < count; ++at) values[at] = normal(random) + (at % 2 == 0 ? gap : 0);
    over += *MValue(values) > limit ? 1 : 0;
  }
  return over;
}

TEST(Statistics, TheEstimateIsTheMedianOfAllDifferencesAtAnySize) {
  std::mt19937 random(1);
  for (const size_t size : {1, 2, 7, 20, 45, 46, 70}) {
    for (const double grain : {1e-9, 0.5, 1e9}) {
      const auto draw = [&] {
        std::vector<double> values(size);
        for (double& value : values)
          value = grain * std::round(std::cauchy_distribution()(random) / grain);
        return values;
      };
      const std::vector<double> first = draw();
      const std::vector<double> second = draw();
      std::vector<double> differences;
      for (const double one : first) {
        for (const double other : second) differences.push_back(one - other);
      }
      EXPECT_DOUBLE_EQ(statistics::UnpairedShift(first, second, 0.95).estimate,
                       statistics::Median(differences))
          << size;
    }
  }
}

TEST(Statistics, MValueTellsOneModeFromTwo) {
  EXPECT_FALSE(MValue(Sequence(11, 37, 1009, 0)));
  for (const size_t count : {15, 30, 100}) {
    const int one_mode = CountOverMValue(2.8, count, 0);
    const int two_modes = CountOverMValue(3.2, count, 10);
    EXPECT_LT(one_mode, 50);
    EXPECT_GT(two_modes, 900);
  }
}

}  // namespace
}  // namespace perflab::statistics
