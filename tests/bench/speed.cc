// bench_speed [PART...]: prints the table of docs/figures.md, or some parts of it.
#include <iostream>

#include "common/system/exit_code.h"
#include "tests/bench/comparison.h"

int main(int count, char** arguments) {
  using namespace perflab::test;  // NOLINT(google-build-using-namespace)
  const std::vector<std::pair<std::string, void (*)()>> parts = {
      {"compare", BenchCompare},  {"matrix", BenchMatrix},       {"history", BenchHistory},
      {"ingest", BenchIngest},    {"detection", BenchDetection}, {"dispatch", BenchDispatch},
      {"agent", BenchAgent},      {"growth", BenchGrowth},       {"scale", BenchScale},
      {"accuracy", BenchAccuracy}};
  const std::span<char*> asked(arguments + 1, count - 1);
  return perflab::CatchAll("bench_speed", [&] {
    std::cout
        << "| Work | perflab | Beside | It | perflab / it | Target |\n|---|--:|---|--:|--:|---|\n";
    size_t found = 0;
    for (const auto& [name, run] : parts) {
      if (!asked.empty() && std::ranges::count(asked, name) == 0) continue;
      run();
      ++found;
    }
    if (found < asked.size()) throw std::runtime_error("unknown part; see ./dev --help");
    return 0;
  });
}
