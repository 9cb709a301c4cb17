// Simulated stand-ins for the real data, so that the statistical tests run without it. They check
// that nothing breaks; no quoted error rate comes from them.
#pragma once

#include <cstddef>
#include <vector>

#include "tests/analyzer/recorded_lab.h"

namespace perflab::test {

// Twelve benchmarks on a simulated busy machine. It has slow spells of some dozens of launches,
// and now and then disturbs a single one.
std::vector<Recording> SeededNoise();

struct SeededHistory {
  std::vector<double> values;
  std::vector<size_t> steps;  // The first point after each.
};

// Histories of 100 to 300 points, with lingering noise and spikes. Two in three have a step of
// 5% to 50%, up or down.
std::vector<SeededHistory> SeededHistories(int count);

}  // namespace perflab::test
