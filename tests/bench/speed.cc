// Times perflab beside a peer or a floor, in turns within one run, and prints the ratios.
#include <simdjson.h>

#include <iostream>
#include <random>

#include "absl/time/clock.h"
#include "analyzer/statistics/describe.h"
#include "common/formats/read.h"
#include "common/output/page.h"
#include "common/output/quantity.h"
#include "common/status/exit_code.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

// Gives nanoseconds.
using Measure = std::function<double()>;

Measure TimeOf(const std::function<void()>& work) {
  return [work] {
    const absl::Time start = absl::Now();
    work();
    return absl::ToDoubleNanoseconds(absl::Now() - start);
  };
}

std::vector<output::Text> Contest(const std::string& job, const Measure& own,
                                  const std::string& peer, const Measure& theirs) {
  std::vector<double> own_times;
  std::vector<double> their_times;
  for (int turn = 0; turn < 5; ++turn) {
    own_times.push_back(own());
    their_times.push_back(theirs());
  }
  const double time = statistics::Median(own_times);
  const double their_time = statistics::Median(their_times);
  return {{job},
          {output::Quantity(time, "ns")},
          {peer},
          {output::Quantity(their_time, "ns")},
          {output::RatioText(time / their_time)}};
}

std::string GoogleBenchmarkFile(int benchmarks, unsigned seed) {
  std::mt19937 random(seed);
  Json file = {{"context", {{"num_cpus", 2}}}};
  for (int benchmark = 0; benchmark < benchmarks; ++benchmark) {
    const std::string name = absl::StrCat("BM_Work/", benchmark);
    for (int repetition = 0; repetition < 20; ++repetition) {
      const double time = std::normal_distribution<double>(1000, 10)(random);
      file["benchmarks"].push_back({{"name", name},
                                    {"run_name", name},
                                    {"run_type", "iteration"},
                                    {"repetitions", 20},
                                    {"repetition_index", repetition},
                                    {"iterations", 1000},
                                    {"real_time", time},
                                    {"cpu_time", time},
                                    {"time_unit", "ns"}});
    }
  }
  return file.dump(2);
}

output::TextTable Contests() {
  World world;
  const auto shell = [&](const std::string& script) {
    return TimeOf([&world, script] { world.Shell(script); });
  };
  constexpr output::Align kRight = output::Align::kRight;
  output::TextTable table{.columns = {{"Job"},
                                      {"perflab", kRight},
                                      {"Peer or floor"},
                                      {"Its time", kRight},
                                      {"perflab / it", kRight}}};

  const std::string large = GoogleBenchmarkFile(10'000, 1);
  table.rows.push_back(Contest(
      "Read 200,000 Google Benchmark samples",
      TimeOf([&] { Must(formats::Read({{.file = {.path = "large.json", .bytes = large}}})); }),
      "simdjson, parsing alone", TimeOf([&] {
        simdjson::dom::parser parser;
        parser.parse(large).value();
      })));

  world.Write("../a.json", GoogleBenchmarkFile(500, 2));
  world.Write("../b.json", GoogleBenchmarkFile(500, 3));
  table.rows.push_back(Contest(
      "Compare 500 benchmarks of 20 samples", shell("perflab compare -b ~/a.json -d ~/b.json"),
      "Google Benchmark's compare.py",
      shell("/usr/bin/python3 /usr/share/benchmark/compare.py benchmarks ~/a.json ~/b.json")));

  world.Commit({{"perflab.toml", ProjectWith("format = 'command'\nrun = ['true']")}});
  world.Up();
  const std::string run = "run --revision HEAD --rounds 500";
  const std::string hyperfine = "hyperfine -N --runs 500 --style none --export-json ~/h.json true";
  table.rows.push_back(Contest(
      "The time reported for /bin/true",
      [&] { return world.Data(run).Row({{"metric", "time"}})["diff"].get<double>(); }, "hyperfine",
      [&] {
        world.Shell(hyperfine);
        return 1e9 * Json::parse(Contents(world / "h.json"))["results"][0]["median"].get<double>();
      }));
  table.rows.push_back(Contest("Launch it 500 times, storing each", shell("perflab " + run),
                               "hyperfine, storing none", shell(hyperfine)));
  return table;
}

}  // namespace
}  // namespace perflab::test

int main() {
  return perflab::CatchAll("bench_speed", [] {
    perflab::output::Page(std::cout, perflab::output::Style::kMarkdown)
        .Table(perflab::test::Contests());
    return 0;
  });
}
