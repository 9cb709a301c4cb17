// The text or the events of `go test -bench`, amid whatever else the build and the benchmarks
// print.
#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/text/escape.h"
#include "formats/core/platform_names.h"
#include "formats/readers/go_events.h"
#include "formats/readers/go_lines.h"
#include "formats/readers/reader.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats {
namespace go {
namespace {

class LineReader {
 public:
  LineReader(const Output& output, Source& source, Collector& out)
      : output_(output), source_(source), out_(out) {}

  void ReadAll() {
    ForEachLine(output_.text(), [&](const Line& line) {
      if (line.words[0] == "Unit" && line.words.size() > 2) ReadUnitLine(line.words);
      return true;
    });
    ForEachLine(output_.text(), [&](const Line& line) {
      location_ = output_.LocationOf(line.location);
      Read(line);
      return source_.ok();
    });
    if (awaits_verdict_) out_.NoteCutOff("PASS or FAIL");
    RecordUnmeasured();
  }

 private:
  // A benchmark that failed or was skipped.
  struct Unmeasured {
    Location location;
    std::string name;
    Outcome outcome;
    std::string message;
    bool stopped = false;  // After its trial run, with no verdict.
  };

  void ReadUnitLine(Words words) {
    for (const absl::string_view word : words.subspan(2)) {
      if (word == "better=higher") directions_[words[1]] = Direction::kHigherIsBetter;
      if (word == "better=lower") directions_[words[1]] = Direction::kLowerIsBetter;
    }
  }

  void Read(const Line& line) {
    Words words = line.words;
    if (IsLogged(words)) return ReadLogged(words);
    if (IsBenchmarkName(words[0])) {
      if (words.size() == 1) logged_.clear();
      awaits_reason_ = false;
      running_ = Qualified(words[0]);
      words = words.subspan(1);
    }
    // What a benchmark prints comes between its name and its numbers.
    if (!running_.empty() && IsResult(words)) {
      ReadResult(words, line.unfinished);
    } else if (const size_t at = FindVerdict(words); at < words.size()) {
      const bool failed = words[at - 1] == "FAIL:";
      AddUnmeasured(Qualified(words[at]), failed ? Outcome::kFailed : Outcome::kSkipped, "");
    } else if (!running_.empty() && line.unfinished && !IsEndOfProcess(words)) {
      FailAsCutOff();
    } else if (LooksLikeResult(words) && (!running_.empty() || words.size() < line.words.size())) {
      source_.Fail(location_, "the result of ", text::Quoted(running_),
                   " should be a count of iterations, then pairs of a number and a unit");
    } else if (LooksLikeResult(words)) {
      source_.Warn(location_,
                   "this result does not start with a benchmark's name, and is left out");
    } else if (!words.empty()) {
      ReadOtherLine(words);
    }
  }

  // The last line that a benchmark logged is its reason. With -v that precedes the verdict.
  void ReadLogged(Words words) {
    if (!awaits_reason_ && running_.empty()) return;
    std::string& reason = awaits_reason_ ? unmeasured_.back().message : logged_;
    reason = absl::StrJoin(words, " ");
  }

  // A benchmark that reported no iterations was skipped if its process went on to a verdict.
  void DecideStoppedOutcomes(bool survived) {
    for (; first_of_process_ < unmeasured_.size(); ++first_of_process_) {
      Unmeasured& unmeasured = unmeasured_[first_of_process_];
      if (unmeasured.stopped && survived) unmeasured.outcome = Outcome::kSkipped;
    }
  }

  void ReadOtherLine(Words words) {
    const std::string value = absl::StrJoin(words.subspan(1), " ");
    if (words[0] == "goos:") out_.facts().os = NormaliseOs(value);
    if (words[0] == "goarch:") out_.facts().arch = NormaliseArch(value);
    if (words[0] == "cpu:") out_.facts().processor = value;
    if (words[0] == "pkg:" && words.size() == 2) {
      if (package_.empty()) QualifyEarlyUnmeasured(value);
      package_ = value;
    }
    if (words[0] == "goos:" || words[0] == "pkg:") {
      ++launch_;
      running_.clear();
      saw_header_ = true;
    }
    if (words[0] == "panic:" && !running_.empty()) {
      AddUnmeasured(running_, Outcome::kFailed, absl::StrCat("panic: ", value));
    }
    if (words[0] == "panic:") DecideStoppedOutcomes(/*survived=*/false);
    if (!IsEndOfProcess(words)) return;
    DecideStoppedOutcomes(/*survived=*/words.size() == 1);
    awaits_reason_ = false;
    if (words[0] == "FAIL" && words.size() > 1 && !has_failure_) {
      source_.Warn(location_, "the package ", text::Quoted(words[1]),
                   " failed, so benchmarks may be missing");
      failed_packages_.emplace_back(location_, words[1]);
      out_.set_cut_off();
    }
    if (words.size() > 1) {
      if (package_.empty() && !has_results_) QualifyEarlyUnmeasured(words[1]);
      first_unqualified_ = unmeasured_.size();
      has_results_ = false;
      package_.clear();
      has_failure_ = false;
    }
    ++launch_;
    running_.clear();
    awaits_verdict_ = false;
  }

  std::string Qualified(absl::string_view name) const {
    return absl::StrCat(package_, package_.empty() ? "" : ".", name);
  }

  // The package is not printed until one of its benchmarks has passed its trial run.
  void QualifyEarlyUnmeasured(absl::string_view package) {
    if (package == "command-line-arguments") return;
    for (; first_unqualified_ < unmeasured_.size() &&
           out_.CountCopiedBytes(location_, package.size());
         ++first_unqualified_) {
      std::string& name = unmeasured_[first_unqualified_].name;
      name = absl::StrCat(package, ".", name);
    }
  }

  void FailAsCutOff() {
    source_.Fail(location_, "the file is cut off in the result of ", text::Quoted(running_),
                 "; run the benchmarks or copy the file again");
  }

  const MetricAndUnit& MetricOf(absl::string_view written) {
    const auto [found, added] = metrics_.try_emplace(written);
    if (!added) return found->second;
    found->second = go::MetricOf(written);
    if (directions_.contains(written) && written != "allocs/op")
      found->second.unit.direction = directions_[written];
    return found->second;
  }

  bool IsStartOfUnit(absl::string_view written) const {
    const auto extends = [&](absl::string_view unit) {
      return unit != written && absl::StartsWith(unit, written);
    };
    return std::ranges::any_of(std::array{"ns/op", "MB/s", "B/op", "allocs/op"}, extends) ||
           (!metrics_.contains(written) &&
            std::ranges::any_of(metrics_, [&](const auto& known) { return extends(known.first); }));
  }

  void ReadResult(Words words, bool unfinished) {
    if (unfinished && IsStartOfUnit(words.back())) FailAsCutOff();
    has_results_ = true;
    // A benchmark that panics or skips after its trial run reports no iterations.
    if (words[0] == "0") return AddUnmeasured(running_, Outcome::kFailed, "", /*stopped=*/true);
    logged_.clear();
    const size_t benchmark = out_.FindOrAddBenchmark(location_, running_);
    for (size_t at = 1; at < words.size(); at += 2) {
      const auto& [metric, unit] = MetricOf(words[at + 1]);
      out_.AddSample(location_, out_.Measure(location_, benchmark, metric, unit),
                     *ParseNumber(words[at]), launch_);
    }
    if (suffixes_.size() < 2) suffixes_.emplace(ProcessorSuffix(running_));
    running_.clear();
    awaits_verdict_ = saw_header_;
  }

  void AddUnmeasured(std::string name, Outcome outcome, std::string message, bool stopped = false) {
    has_failure_ |= outcome == Outcome::kFailed;
    // A benchmark fails with its sub-benchmark, and is reported after it.
    const bool is_parent = absl::StartsWith(last_failed_, name + "/");
    if (message.empty()) message = logged_;
    logged_.clear();
    awaits_reason_ = false;
    if (!is_parent && out_.CountCopiedBytes(location_, name.size() + message.size())) {
      if (outcome == Outcome::kFailed && !stopped) last_failed_ = name;
      awaits_reason_ = message.empty();
      unmeasured_.push_back({location_, std::move(name), outcome, std::move(message), stopped});
    }
    running_.clear();
  }

  // A benchmark that stops in its trial run is named without the "-8" that its results would have.
  void RecordUnmeasured() {
    const std::string suffix = suffixes_.size() == 1 ? *suffixes_.begin() : "";
    for (Unmeasured& unmeasured : unmeasured_) {
      if (!absl::EndsWith(unmeasured.name, suffix)) unmeasured.name += suffix;
      const size_t benchmark = out_.FindOrAddBenchmark(unmeasured.location, unmeasured.name);
      out_.SetOutcome(out_.MeasureTime(unmeasured.location, benchmark), unmeasured.outcome,
                      unmeasured.message);
    }
    // Or its benchmarks would pass for removed.
    for (const auto& [location, package] : failed_packages_)
      out_.SetOutcome(location, out_.FindOrAddBenchmark(location, package), Outcome::kFailed,
                      "the package failed");
  }

  const Output& output_;
  Source& source_;
  Collector& out_;
  Location location_ = 0;
  std::string package_;
  std::string running_;  // Named, but with no result yet.
  std::string logged_;   // By that benchmark.
  std::string last_failed_;
  bool awaits_reason_ = false;  // For the last failure or skip.
  size_t launch_ = 0;
  bool saw_header_ = false;
  bool awaits_verdict_ = false;
  bool has_results_ = false;  // In this package.
  bool has_failure_ = false;  // A benchmark of this package has failed.
  absl::flat_hash_map<absl::string_view, Direction> directions_;
  absl::flat_hash_map<absl::string_view, MetricAndUnit> metrics_;
  absl::flat_hash_set<std::string> suffixes_;
  std::vector<Unmeasured> unmeasured_;
  std::vector<std::pair<Location, absl::string_view>> failed_packages_;
  size_t first_unqualified_ = 0;  // Those before this have their package, if it is known.
  size_t first_of_process_ = 0;   // The first of the current process.
};

bool Recognises(const Document& document) {
  if (!document.json().missing()) return false;
  if (!absl::StrContains(document.text(), "Benchmark")) return false;
  if (HasEvents(document.text())) return true;
  bool found = false;
  bool after_header = false;
  ForEachLine(document.text(), [&](const Line& line) {
    const Words words = line.words;
    // A header alone is not enough, as benchstat's tables start with one too.
    found = FindVerdict(words) < words.size() ||
            (IsBenchmarkName(words[0]) && (after_header || IsResult(words.subspan(1))));
    after_header |= words[0] == "goos:";
    return !found;
  });
  return found;
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  LineReader(Output(document.source()), document.source(), out).ReadAll();
}

}  // namespace
}  // namespace go

Reader GoReader() {
  return {.format = "go", .recognises = go::Recognises, .read = go::Read, .is_console = true};
}

}  // namespace perflab::formats
