#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "formats/syntax/csv_table.h"
#include "formats/syntax/numbers.h"
#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

std::filesystem::path RealResults() { return test::RealData() / "results"; }

std::vector<double> SortedSamples(const Measurement& measurement) {
  std::vector<double> samples;
  for (const std::vector<double>& launch : measurement.launches)
    samples.insert(samples.end(), launch.begin(), launch.end());
  std::ranges::sort(samples);
  return samples;
}

TEST(RealFiles, ReproduceEveryExpectedRow) {
  SKIP_WITHOUT_REAL_DATA();
  std::string bytes = test::Contents(RealResults() / "expected.csv");
  Source source("expected.csv", bytes);
  const CsvTable table(source, FindCsvHeader(source.text(), {"file", "benchmark"}).value());
  Must(source.status());
  ASSERT_GT(table.row_count(), 0U);
  std::map<std::string, Results> by_file;
  for (size_t row = 0; row < table.row_count(); ++row) {
    const auto cell = [&](const char* column) {
      return std::string(table.Cell(row, table.Find(column)));
    };
    SCOPED_TRACE(cell("file") + ": " + cell("benchmark"));
    const auto [file, is_new] = by_file.try_emplace(cell("file"));
    if (is_new) file->second = ReadPath(RealResults() / cell("file")).files.at(0).results;
    const Results& results = file->second;
    // The table leaves out a Go package, and the namespace of a BenchmarkDotNet job.
    const bool is_qualified = results.format == "go" || results.format == "benchmarkdotnet";
    const auto found = std::ranges::find_if(results.measurements, [&](const Measurement& each) {
      return each.benchmark == cell("benchmark") ||
             (is_qualified && absl::EndsWith(each.benchmark, "." + cell("benchmark")));
    });
    ASSERT_NE(found, results.measurements.end());
    const std::vector<double> samples = SortedSamples(*found);
    const double median =
        samples.empty() ? found->summary.value().centre
                        : (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
    const double expected = ParseNumber(cell("median")).value();
    EXPECT_EQ(absl::StrCat(samples.size()), cell("samples"));
    EXPECT_NEAR(median, expected, expected * 1e-9);
    EXPECT_EQ(found->unit, cell("unit") == "byte" ? "B" : cell("unit"));
  }
}

TEST(RealFiles, CrossPlatformSetGivesEachFilesOwnMachine) {
  SKIP_WITHOUT_REAL_DATA();
  const std::map<std::string, std::string> machines = {
      {"linux-arm64", "linux arm64 "},
      {"linux-i9", "linux x64 12th Gen Intel(R) Core(TM) i9-12900"},
      {"linux-xeon", "linux x64 Intel(R) Xeon(R) W-2255 CPU @ 3.70GHz"},
      {"macos-arm64", "macos arm64 "},
      {"windows-x64", "windows x64 "},
      {"windows-x86", "windows x86 "}};
  for (const auto& [folder, machine] : machines) {
    for (const char* side : {"-base", "-diff"}) {
      const ResultSet reading = ReadPath(RealResults() / "cross-platform" / (folder + side));
      const Facts& facts = reading.files.at(0).results.facts;
      EXPECT_EQ(absl::StrCat(facts.os, " ", facts.arch, " ", facts.processor), machine);
      EXPECT_THAT(reading.warnings, IsEmpty());
    }
  }
}

}  // namespace
}  // namespace perflab::formats
