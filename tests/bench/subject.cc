// What `./dev bench verdicts` measures live. Each iteration does a piece of work ten times. With
// SLOW set, those named "slowed" do it eleven times, so the true ratio is known and the binary is
// the same.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr int kUsualPieces = 10;

void Work(benchmark::State& state, int kind, int pieces) {
  std::mt19937 random(1);
  std::vector<uint64_t> numbers(4096);
  std::ranges::generate(numbers, random);
  std::map<uint64_t, int> tree;
  for (size_t at = 0; at < 256; ++at) tree[numbers[at]] = 1;
  std::vector<uint64_t> copy(numbers.size());
  for ([[maybe_unused]] auto step : state) {
    for (int piece = 0; piece < pieces; ++piece) {
      uint64_t result = 0;
      if (kind == 0) {
        for (const uint64_t number : numbers) result = result * 1000003 + number;
      } else if (kind == 1) {
        std::copy_n(numbers.begin(), 128, copy.begin());
        std::sort(copy.begin(), copy.begin() + 128);
      } else if (kind == 2) {
        for (size_t at = 0; at < 256; ++at) result += tree.count(numbers[at]);
      } else {
        for (size_t at = 0; at < 64; ++at) result += std::string(100 + at, 'x').rfind('x');
      }
      benchmark::DoNotOptimize(result);
      benchmark::ClobberMemory();
    }
  }
}

}  // namespace

// Usage: bench_subject UNCHANGED SLOWED [FLAG]...
int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  if (count != 3) return 2;
  const bool slow = std::getenv("SLOW") != nullptr;
  for (const int group : {1, 2}) {
    for (int at = 0; at < std::stoi(arguments[group]); ++at) {
      const std::string name = (group == 1 ? "same/" : "slowed/") + std::to_string(at);
      benchmark::RegisterBenchmark(name.c_str(), Work, at % 4,
                                   kUsualPieces + (group == 2 && slow ? 1 : 0));
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
