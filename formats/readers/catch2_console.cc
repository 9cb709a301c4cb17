// Catch2's default reporter, version 2 or 3, which wraps long names over several lines.
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "formats/readers/common_fields.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"
#include "formats/syntax/regex.h"

namespace perflab::formats {
namespace catch2_console {
namespace {

const RE2& Header() {
  static const RE2 header(
      R"(benchmark name\s+samples\s+iterations\s+(est run time|estimated|mean))");
  return header;
}

struct BenchmarkResult {
  Location location;
  size_t run;
  std::string test_case;  // With its sections.
  std::string name;       // Empty for a failure outside a benchmark.
  std::optional<Summary> summary;
  std::optional<absl::string_view> failure;
};

// Undoes the wrapping, which drops a space, breaks at punctuation, or adds a hyphen.
void AppendWrapped(absl::string_view next, std::string& name) {
  constexpr size_t kWidth = 35;
  if (name.ends_with('-') && name.size() % (kWidth - 1) == 1 && name.size() >= kWidth) {
    name.pop_back();
  } else if (!name.empty() && !next.empty() && !absl::StrContains("/\\.-:=", name.back()) &&
             !absl::StrContains("[({<|", next.front())) {
    name += ' ';
  }
  absl::StrAppend(&name, next);
}

class ConsoleReader {
 public:
  explicit ConsoleReader(Source& source) : source_(source) {}

  std::vector<BenchmarkResult> ReadAll(Facts& facts) && {
    static const RE2 banner(R"(.* is a Catch2? v(\S+) host application\.)");
    for (const absl::string_view line : LinesOf(source_.text())) {
      if (absl::string_view version; Match(line, banner, version)) {
        facts.harness = Versioned("Catch2", version);
        ++run_;
      }
      Read(line);
    }
    if (state_ == State::kMean)
      source_.Fail(found_.back().location, "the file is cut off before this benchmark's mean");
    return std::move(found_);
  }

 private:
  enum class State : uint8_t { kOutside, kHeading, kTableHeader, kRows, kMean, kDeviation, kCause };

  // A rule is a line of dashes. One ends a table's header, and two enclose a test case's heading.
  static State StateAfterRule(State before) {
    if (before == State::kTableHeader) return State::kRows;
    return before == State::kHeading ? State::kOutside : State::kHeading;
  }

  void Read(absl::string_view line) {
    static const RE2 failed(R"(.*[:(]\d+\)?: FAILED:)");
    const bool is_rule = absl::StartsWith(line, "-----") || absl::StartsWith(line, "=====");
    if (absl::string_view last; Match(line, Header(), last)) {
      analysed_ = last != "mean";
      state_ = State::kTableHeader;
    } else if (is_rule) {
      if (state_ == State::kMean) FailAsDamaged(line, source_);
      state_ = StateAfterRule(state_);
      if (state_ == State::kHeading) test_case_ = name_ = "";
    } else if (state_ == State::kHeading) {
      // Sections are indented more than the rule, and a wrapped name is not.
      const Location location = source_.LocationOf(line);
      const bool is_section = location >= 2 && source_.text().substr(location - 2, 2) == "  ";
      if (!test_case_.empty()) test_case_ += is_section ? '/' : ' ';
      absl::StrAppend(&test_case_, line);
    } else if (Match(line, failed)) {
      // A benchmark's own failure is told twice.
      const bool is_repeat =
          !name_.empty() || (state_ == State::kRows && !found_.empty() && found_.back().failure);
      state_ = is_repeat ? State::kOutside : State::kCause;
    } else if (state_ == State::kCause) {
      Add(line, "").failure = line;
      state_ = State::kOutside;
    } else if (state_ == State::kRows) {
      ReadRow(line);
    } else if (state_ == State::kMean || state_ == State::kDeviation) {
      ReadEstimate(line);
    }
  }

  BenchmarkResult& Add(absl::string_view line, std::string name) {
    return found_.emplace_back(
        BenchmarkResult{source_.LocationOf(line), run_, test_case_, std::move(name)});
  }

  void ReadRow(absl::string_view line) {
    static const RE2 row(R"((?:(.*?)\s+)?\d+\s+\d+\s+(\d[\d.e+-]*)\s+([num]?s|m))");
    static const RE2 failure(R"((.*?)\s*Benchmark failed \((.*)\))");
    absl::string_view piece = line;
    absl::string_view text;
    absl::string_view unit;
    const bool is_result = Match(line, row, piece, text, unit);
    const bool is_failure = !is_result && Match(line, failure, piece, text);
    AppendWrapped(piece, name_);
    if (!is_result && !is_failure) return;
    BenchmarkResult& result = Add(line, std::exchange(name_, ""));
    if (is_failure) {
      result.failure = text;
    } else if (analysed_) {
      state_ = State::kMean;
    } else {
      const double mean = PrintedTime(text, unit, source_, result.location);
      result.summary = {.centre = mean, .mean = mean};
    }
  }

  void ReadEstimate(absl::string_view line) {
    static const RE2 estimate(R"((\S+)\s+([num]?s|m)\s+(\S+)\s+([num]?s|m)\s+(\S+)\s+([num]?s|m))");
    std::array<absl::string_view, 6> parts;
    if (!Match(line, estimate, parts[0], parts[1], parts[2], parts[3], parts[4], parts[5])) {
      // The benchmark may print while it runs.
      if (IsUnfinished(line, source_.text())) FailAsDamaged(line, source_);
      return;
    }
    const auto time = [&](size_t at) {
      return PrintedTime(parts[2 * at], parts[2 * at + 1], source_, source_.LocationOf(line));
    };
    std::optional<Summary>& summary = found_.back().summary;
    if (state_ == State::kMean) {
      summary = {.centre = time(0), .mean = time(0), .error = (time(2) - time(1)) / 2};
      state_ = State::kDeviation;
    } else {
      summary->stddev = time(0);
      state_ = State::kRows;
    }
  }

  Source& source_;
  std::vector<BenchmarkResult> found_;
  State state_ = State::kOutside;
  size_t run_ = 0;
  bool analysed_ = true;
  std::string test_case_;
  std::string name_;  // So far.
};

bool Recognises(const Document& document) {
  return absl::StrContains(document.text(), "benchmark name") && Search(document.text(), Header());
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  const std::vector<BenchmarkResult> found = ConsoleReader(document.source()).ReadAll(out.facts());
  // An excerpt has neither the first lines nor the last.
  const absl::string_view text = document.text();
  if (const size_t banner = text.rfind("host application.");
      banner != absl::string_view::npos && text.find("=====", banner) == absl::string_view::npos)
    out.NoteCutOff("the count of test cases");
  absl::flat_hash_map<std::pair<size_t, absl::string_view>, int> uses;
  for (const BenchmarkResult& one : found) ++uses[{one.run, one.name}];
  for (size_t at = 0; at < found.size(); ++at) {
    const auto& [location, run, test_case, name, summary, failure] = found[at];
    if (at > 0 && found[at - 1].run != run) out.StartRun();
    const bool is_shared = uses[{run, name}] > 1;
    const std::string full_name = is_shared ? absl::StrCat(test_case, "/", name) : name;
    const size_t benchmark = name.empty() ? out.FindOrAddBenchmark(location, test_case)
                                          : out.NewBenchmark(location, full_name);
    if (failure) out.SetOutcome(location, benchmark, Outcome::kFailed, *failure);
    out.AddSummary(location, benchmark, kTime, NormaliseUnit(kNanoseconds), summary);
  }
}

}  // namespace
}  // namespace catch2_console

Reader Catch2ConsoleReader() {
  return {.format = "catch2-console",
          .recognises = catch2_console::Recognises,
          .read = catch2_console::Read,
          .main_format = "catch2",
          .is_console = true};
}

}  // namespace perflab::formats
