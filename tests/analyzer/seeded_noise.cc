#include "tests/analyzer/seeded_noise.h"

#include <cmath>
#include <random>

namespace perflab::test {
namespace {

bool Happens(double chance, std::mt19937& random) {
  return std::bernoulli_distribution(chance)(random);
}

double Between(double low, double high, std::mt19937& random) {
  return std::uniform_real_distribution(low, high)(random);
}

double Deviation(double spread, std::mt19937& random) {
  return std::normal_distribution(0.0, spread)(random);
}

Recording BusyRecording(unsigned seed) {
  constexpr int kLaunches = 600;
  constexpr int kSamples = 3;
  std::mt19937 random(seed);
  const double launch_spread = Between(0.01, 0.03, random);
  double spell = 1;
  Recording launches(kLaunches);
  for (std::vector<double>& samples : launches) {
    if (Happens(0.04, random)) spell = spell == 1 ? Between(1.1, 1.6, random) : 1;
    const double disturbance = Happens(0.05, random) ? Between(1.1, 2, random) : 1;
    const double level = 1000 * spell * disturbance * std::exp(Deviation(launch_spread, random));
    for (int sample = 0; sample < kSamples; ++sample)
      samples.push_back(level * std::exp(Deviation(0.01, random)));
  }
  return launches;
}

SeededHistory HistoryOf(unsigned seed) {
  std::mt19937 random(seed);
  const size_t length = 100 + random() % 201;
  const double spread = Between(0.003, 0.02, random);
  const double size = Between(1.05, 1.5, random);
  const double factor = Happens(0.5, random) ? size : 1 / size;
  SeededHistory history;
  if (seed % 3 != 0) history.steps = {20 + random() % (length - 25)};

  double noise = 0;
  for (size_t at = 0; at < length; ++at) {
    noise = 0.3 * noise + Deviation(spread, random);
    const bool after_step = !history.steps.empty() && at >= history.steps[0];
    const double spike = Happens(0.02, random) ? Between(1.1, 2, random) : 1;
    history.values.push_back(1000 * (after_step ? factor : 1) * spike * std::exp(noise));
  }
  return history;
}

}  // namespace

std::vector<Recording> SeededNoise() {
  std::vector<Recording> benchmarks(12);
  for (unsigned seed = 0; seed < benchmarks.size(); ++seed) benchmarks[seed] = BusyRecording(seed);
  return benchmarks;
}

std::vector<SeededHistory> SeededHistories(int count) {
  std::vector<SeededHistory> histories(count);
  for (int seed = 0; seed < count; ++seed) histories[seed] = HistoryOf(seed);
  return histories;
}

}  // namespace perflab::test
