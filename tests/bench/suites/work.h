// The benchmarks that `./dev bench verdicts` measures live. Each harness's suite in this folder
// has the same ones: four kinds of work in four sizes, from about 10 ns to 1 ms.
//
// BENCHMARKS says how many there are. With SLOW set, every fifth does a tenth more of its work, so
// the true ratio is known and the program is the same.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

namespace perflab::test {

template <typename T>
void Keep(T& value) {
  asm volatile("" : "+r"(value) : : "memory");
}

inline uint64_t Multiply(int steps, uint64_t state) {
  for (int step = 0; step < steps; ++step) {
    state = state * 6364136223846793005U + 1;
    Keep(state);
  }
  return state;
}

inline uint64_t Allocate(int steps, uint64_t state) {
  for (int step = 0; step < steps; ++step) {
    std::vector<char> block(100);
    char* start = block.data();
    Keep(start);
  }
  return state;
}

// One cycle through 4 MiB, which is more than a core's own caches hold.
inline const std::vector<uint32_t>& Links() {
  static const std::vector<uint32_t> links = [] {
    std::vector<uint32_t> next(size_t{1} << 20U);
    for (uint32_t at = 0; at < next.size(); ++at) next[at] = (at * 1664525 + 12345) % (1U << 20U);
    return next;
  }();
  return links;
}

inline uint64_t Chase(int steps, uint64_t state) {
  const std::vector<uint32_t>& links = Links();
  for (int step = 0; step < steps; ++step) state = links[state];
  return state;
}

inline uint64_t Tally(int steps, uint64_t state) {
  static std::array<uint32_t, 256> counts;
  for (int step = 0; step < steps; ++step) {
    ++counts[static_cast<uint8_t>(step * 37)];
    Keep(state);
  }
  return state;
}

struct Work {
  std::string name;
  uint64_t (*run)(int steps, uint64_t state);
  int steps;
};

// A loop of about a hundred steps will not do: whether its end is predicted outweighs ten more
// steps.
inline std::vector<Work> Suite() {
  constexpr std::array kKinds = {"multiply", "allocate", "chase", "tally"};
  constexpr std::array kRuns = {Multiply, Allocate, Chase, Tally};
  constexpr std::array kSteps = {10,    10,   10,   300,   1000,   100,   100,   1000,
                                 50000, 1000, 1000, 50000, 700000, 30000, 10000, 700000};
  const char* count = std::getenv("BENCHMARKS");
  std::vector<Work> suite;
  for (int at = 0; at < (count == nullptr ? 16 : std::stoi(count)); ++at) {
    const bool slowed = at % 5 == 2;
    const int tenths = slowed && std::getenv("SLOW") != nullptr ? 11 : 10;
    suite.push_back(
        {std::string(slowed ? "slowed_" : "same_") + kKinds[at % 4] + "_" + std::to_string(at),
         kRuns[at % 4], kSteps[at % 16] / 10 * tenths});
  }
  return suite;
}

}  // namespace perflab::test
