// Rust's own #[bench] harness, as text or as lines of JSON. Criterion's --output-format bencher and
// the bencher crate print the same text.
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "formats/readers/cargo_targets.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace libtest {
namespace {

struct BenchmarkResult {
  Location location;
  size_t name_index;
  Summary time;
  std::optional<double> megabytes;
  absl::string_view unit = kNanoseconds;
  bool failed = false;
};

// The range is that of the samples, once outliers are drawn in.
Summary TimeOf(double median, double range) {
  return {.centre = median, .median = median, .error = range / 2};
}

class LineReader {
 public:
  explicit LineReader(Source& source) : source_(source) {}

  void ReadAll(Collector& out) {
    for (const absl::string_view line : LinesOf(source_.text())) {
      targets_.Observe(line);
      if (absl::StartsWith(line, "{")) {
        ReadEvent(line);
      } else {
        ReadText(line);
      }
    }
    if (awaits_result_) out.NoteCutOff("\"test result\"");
    for (const BenchmarkResult& bench : benches_) {
      const size_t benchmark = targets_.Add(bench.name_index, out);
      if (bench.failed) {
        out.SetOutcome(bench.location, benchmark, Outcome::kFailed, "");
        continue;
      }
      const Unit unit = NormaliseUnit(bench.unit);
      out.AddSummary(bench.location, benchmark, MetricForUnit(unit), unit, bench.time);
      if (!bench.megabytes) continue;
      out.AddSummary(bench.location, benchmark, kThroughput, NormaliseUnit("MB/s"),
                     Summary{.centre = *bench.megabytes,
                             .error = *bench.megabytes * *bench.time.error / bench.time.centre});
    }
  }

 private:
  BenchmarkResult& Add(absl::string_view line, absl::string_view name) {
    const Location location = source_.LocationOf(line);
    return benches_.emplace_back(BenchmarkResult{location, targets_.ObserveName(location, name)});
  }

  void ReadEvent(absl::string_view line) {
    if (!absl::StrContains(line, R"("type")")) return;
    const JsonTree tree(source_, line);
    source_.Fail(tree.status());
    const Json event = tree.root();
    if (event["type"].Text() == "test" && event["event"].Text() == "failed")
      Add(line, event["name"].String()).failed = true;
    if (event["type"].Text() == "suite") awaits_result_ = event["event"].Text() == "started";
    if (event["type"].Text() != "bench") return;
    BenchmarkResult& bench = Add(line, event["name"].String());
    bench.time = TimeOf(event["median"].Number(), event["deviation"].Number());
    // Despite its name, this is in MB/s.
    bench.megabytes = event["mib_per_second"].OptionalNumber();
  }

  void ReadText(absl::string_view line) {
    // With --format terse, a letter for each test before it starts the line.
    static const RE2 start(R"([.iF]*test (.*?)\s+\.\.\.(?:\s+(.*))?)");
    static const RE2 result(
        R"(bench:\s+([\d,.]+)\s+(\S+/iter)\s+\(\+/-\s+([\d,.]+)\)(?:\s+=\s+(\d+)\s+MB/s)?$)");
    static const RE2 terse_failure(R"((\S+) --- FAILED)");
    std::array<absl::string_view, 5> parts = {line};
    auto& [rest, median, unit, range, megabytes] = parts;
    static const RE2 count(R"(running \d+ tests?)");
    awaits_result_ =
        Match(line, count) || (awaits_result_ && !absl::StartsWith(line, "test result:"));
    Match(line, start, running_, rest);
    // With --nocapture, what a benchmark prints comes between its name and its result.
    if (!running_.empty() && Search(rest, result, median, unit, range, megabytes)) {
      BenchmarkResult& bench = Add(line, running_);
      // Older versions print whole nanoseconds.
      bench.time = TimeOf(
          PrintedNumber(median, source_, bench.location),
          PrintedNumber(range, source_, bench.location) + (absl::StrContains(median, '.') ? 0 : 1));
      bench.unit = unit;
      if (!megabytes.empty()) bench.megabytes = PrintedNumber(megabytes, source_, bench.location);
    } else if (Match(line, terse_failure, running_) || (!running_.empty() && rest == "FAILED")) {
      Add(line, running_).failed = true;
    } else if (!running_.empty() && absl::StartsWith(rest, "bench:")) {
      FailAsDamaged(line, source_);
    } else if (!absl::StartsWith(rest, "ignored") && rest != "ok") {
      return;
    }
    running_ = "";
  }

  Source& source_;
  CargoTargets targets_;
  std::vector<BenchmarkResult> benches_;
  absl::string_view running_;
  bool awaits_result_ = false;
};

bool Recognises(const Document& document) {
  static const RE2 result(R"re(bench:\s+[\d,.]+\s+\S+/iter\s+\(\+/-|"type": ?"bench")re");
  const absl::string_view text = document.text();
  return absl::StrContains(text, "bench") &&
         (Search(text, result) || (absl::StrContains(text, "error: bench failed") &&
                                   absl::StrContains(text, "... FAILED")));
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  LineReader(document.source()).ReadAll(out);
}

}  // namespace
}  // namespace libtest

Reader LibtestReader() {
  return {.format = "libtest",
          .recognises = libtest::Recognises,
          .read = libtest::Read,
          .is_console = true};
}

}  // namespace perflab::formats
