#include <benchmark/benchmark.h>

#include "words.h"

namespace {

std::vector<std::string> Dictionary() {
  std::vector<std::string> dictionary;
  for (int number = 100; number < 250; ++number)
    dictionary.push_back("word" + std::to_string(number));
  return dictionary;
}

std::string Text() {
  std::string text;
  for (const std::string& word : Dictionary()) text += word + " is on a line of its own\n";
  return text;
}

void Checksum(benchmark::State& state) {
  const std::string text = Text();
  for ([[maybe_unused]] auto step : state) benchmark::DoNotOptimize(words::Checksum(text));
}
BENCHMARK(Checksum);

void CountLines(benchmark::State& state) {
  const std::string text = Text();
  for ([[maybe_unused]] auto step : state) benchmark::DoNotOptimize(words::CountLines(text));
}
BENCHMARK(CountLines);

void LookUp(benchmark::State& state) {
  const std::vector<std::string> dictionary = Dictionary();
  for ([[maybe_unused]] auto step : state) {
    for (const std::string& word : dictionary)
      benchmark::DoNotOptimize(words::IsKnown(dictionary, word));
  }
}
BENCHMARK(LookUp);

}  // namespace

BENCHMARK_MAIN();
