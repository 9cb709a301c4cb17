// Random measurements, written as each format writes them, must read back exactly.
#include <array>
#include <charconv>
#include <cmath>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/text/escape.h"
#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

constexpr unsigned kTrials = 100;

std::vector<Measurement> RandomMeasurements(unsigned seed) {
  const std::vector<std::string> pieces = {"a",
                                           " ",
                                           ",",
                                           ";",
                                           "\t",
                                           "\"",
                                           "'",
                                           "=",
                                           "|",
                                           "<",
                                           "#",
                                           "\\",
                                           "\n",
                                           "\r\n",
                                           "\x1b",
                                           "\u00e9",
                                           "\u4e2d",
                                           "-",
                                           std::string(1, '\0')};
  std::mt19937 random(seed);
  std::vector<Measurement> all(1 + random() % 5, {.metric = "time", .unit = "ns"});
  for (size_t at = 0; at < all.size(); ++at) {
    for (size_t count = random() % 6; count > 0; --count)
      all[at].benchmark += pieces[random() % pieces.size()];
    absl::StrAppend(&all[at].benchmark, at, pieces[random() % pieces.size()]);
    all[at].launches.resize(1 + random() % 3);
    for (std::vector<double>& launch : all[at].launches) {
      launch.resize(1 + random() % 4);
      for (double& sample : launch) {
        const auto digits = static_cast<double>(random() % 1000);
        sample = digits / 7 * std::pow(10.0, static_cast<double>(random() % 30) - 10);
      }
    }
  }
  return all;
}

std::string Exact(double value) {
  std::array<char, 32> digits;
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value,
                                       std::chars_format::general, 17)
                             .ptr};
}

std::string AsCsv(const std::vector<Measurement>& all, const std::string& delimiter,
                  const std::string& decimal_mark) {
  std::string csv = absl::StrJoin({"benchmark", "launch", "value\n"}, delimiter);
  for (const Measurement& measurement : all) {
    for (size_t launch = 0; launch < measurement.launches.size(); ++launch) {
      for (const double sample : measurement.launches[launch]) {
        absl::StrAppend(&csv, text::EscapeCsv(measurement.benchmark), delimiter, launch, delimiter,
                        absl::StrReplaceAll(Exact(sample), {{".", decimal_mark}}), "\n");
      }
    }
  }
  return csv;
}

std::string AsJmh(const std::vector<Measurement>& all) {
  const auto sample = [](std::string* out, double value) { *out += Exact(value); };
  const auto fork = [&](std::string* out, const std::vector<double>& launch) {
    absl::StrAppend(out, "[", absl::StrJoin(launch, ",", sample), "]");
  };
  const auto entry = [&](std::string* out, const Measurement& measurement) {
    *out += R"({"benchmark": ")";
    for (const char byte : measurement.benchmark) {
      const bool plain = static_cast<unsigned char>(byte) >= ' ' && byte != '"' && byte != '\\';
      *out += plain ? std::string(1, byte) : absl::StrCat("\\u", absl::Hex(byte, absl::kZeroPad4));
    }
    absl::StrAppend(out, R"(", "primaryMetric": {"scoreUnit": "ns/op", "rawData": [)",
                    absl::StrJoin(measurement.launches, ",", fork), "]}}");
  };
  return absl::StrCat("[", absl::StrJoin(all, ",\n", entry), "]");
}

TEST(RoundTrip, CsvKeepsAnyNameAndValue) {
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    const std::vector<Measurement> all = RandomMeasurements(seed);
    ASSERT_EQ(MeasurementsOf(ReadText(AsCsv(all, ",", "."))), all) << seed;
    ASSERT_EQ(MeasurementsOf(ReadText(AsCsv(all, ";", ","))), all) << seed;
    ASSERT_EQ(MeasurementsOf(ReadText(Utf16(AsCsv(all, "\t", ".")))), all) << seed;
  }
}

TEST(RoundTrip, CsvKeepsDirectionsOutcomesAndSummaries) {
  const std::vector<std::string> directions = {"lower", "higher", "unknown"};
  const std::vector<std::string> statuses = {"ok", "failed", "skipped"};
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    std::vector<Measurement> all = RandomMeasurements(seed);
    std::mt19937 random(seed);
    std::string csv = "benchmark,metric,unit,direction,status,message,kind,value\n";
    for (Measurement& each : all) {
      const size_t direction = random() % 3;
      const size_t status = random() % 3;
      const double centre = each.launches[0][0];
      each = {each.benchmark,
              "",
              "=score",
              "@pt",
              static_cast<Direction>(direction),
              static_cast<Outcome>(status)};
      if (status == 0) each.summary = Summary{centre};
      if (status != 0) each.message = each.benchmark;
      for (const std::string& cell : {each.benchmark, each.metric, each.unit, directions[direction],
                                      statuses[status], each.message}) {
        absl::StrAppend(&csv, text::EscapeCsv(cell), ",");
      }
      absl::StrAppend(&csv, status == 0 ? "summary," + Exact(centre) : ",", "\n");
    }
    ASSERT_EQ(MeasurementsOf(ReadText(csv)), all) << seed;
  }
}

TEST(RoundTrip, JsonKeepsAnyNameAndValueThroughAnyArchive) {
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    const std::vector<Measurement> all = RandomMeasurements(seed);
    const std::string packed = Pack(static_cast<Packing>(seed % 4), {{"r.json", AsJmh(all)}});
    ASSERT_EQ(MeasurementsOf(ReadText(packed)), all) << seed;
  }
}

TEST(RoundTrip, EveryFormatReadsTheSameFromAWindowsEditor) {
  for (const char* name :
       {"asv.json", "benchmarkdotnet.csv", "benchmarkdotnet.json", "catch2.xml", "criterion.jsonl",
        "dotnet-perf-lab.json", "github-action-benchmark.json", "go.txt", "google-benchmark.json",
        "hyperfine.json", "jmh.json", "plain.csv", "pyperf.json", "pytest-benchmark.json"}) {
    const std::vector<Measurement> clean = MeasurementsOf(ReadText(Example(name)));
    const std::string crlf = absl::StrReplaceAll(Example(name), {{"\n", "\r\n"}});
    EXPECT_EQ(MeasurementsOf(ReadText("\xEF\xBB\xBF" + crlf)), clean) << name;
    EXPECT_EQ(MeasurementsOf(ReadText(Utf16(crlf))), clean) << name;
  }
}

}  // namespace
}  // namespace perflab::formats
