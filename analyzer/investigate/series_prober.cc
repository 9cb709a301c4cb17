#include "analyzer/investigate/series_prober.h"

#include <cmath>
#include "analyzer/matrix/verdict.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

// Tells a run that follows a failure from one that a search repeats.
constexpr int kAfterFailedRun = 1000;

}  // namespace

double SeriesProber::Sign() const {
  return IsWorse(whole_.series.subject(), 1, 2) == (sought_ == v1::VERDICT_SLOWER) ? 1 : -1;
}

Shown SeriesProber::ShownBy(const SeriesResult& reading) const {
  const v1::Cell& cell = reading.cell;
  Shown shown{.kind = reading.Shows(sought_) ? Shown::Kind::kChanged : Shown::Kind::kUnchanged,
              .size = reading.SizeOf(sought_),
              .ratio = cell.has_ratio() ? std::optional(cell.ratio()) : std::nullopt,
              .series = reading.series,
              .programs = reading.programs};
  const auto& base = cell.base_distribution().launches();
  const auto& diff = cell.diff_distribution().launches();
  for (int round = 0; round < std::min(base.size(), diff.size()); ++round) {
    const double growth = diff[round] - base[round];
    // As in Reading::SizeOf, a change from or to zero has the size 1.
    const double size = base[round] > 0 && diff[round] > 0 ? std::log(diff[round] / base[round])
                        : growth == 0                      ? 0
                                                           : std::copysign(1, growth);
    shown.rounds.push_back(Sign() * size);
  }
  if (shown.rounds.empty()) shown.rounds = {shown.size.estimate};
  return shown;
}

const ExperimentResult* SeriesProber::DirectTest(const v1::Range& range) const {
  const auto found = direct_tests_.find({range.base(), range.last()});
  return found == direct_tests_.end() ? nullptr : found->second;
}

absl::StatusOr<Shown> SeriesProber::Ask(const Question& question) {
  v1::RunRequest request = RequestFor(asked_, {&whole_, 1}, question.base, question.diff);
  if (question.rounds > 0) {
    request.set_rounds(question.rounds);
    // The way that the two ends were measured is known to be sound, and its noise is known.
    if (whole_.cell.has_method()) *request.mutable_method() = whole_.cell.method();
    request.mutable_known_programs()->Assign(question.known_programs.begin(),
                                             question.known_programs.end());
  }
  Shown shown;
  for (const int repeat : {question.repeat, question.repeat + kAfterFailedRun}) {
    ASSIGN_OR_RETURN(const ExperimentResult* outcome, laboratory_.Run(question.aim, request, repeat));
    const SeriesResult* reading = outcome->Find(whole_.Key());
    if (reading != nullptr && reading->cell.status() == v1::STATUS_OK) {
      if (question.rounds == 0) direct_tests_[{question.base, question.diff}] = outcome;
      return ShownBy(*reading);
    }
    if (!outcome->known_programs.empty())
      return Shown{.kind = Shown::Kind::kKnownPrograms, .programs = {"", outcome->known_programs}};
    shown.why = outcome->problem.empty() ? "one side lacks the benchmark" : outcome->problem;
    const bool is_lacking = reading != nullptr && outcome->problem.empty();
    // A probe's base has been measured before, so its failure is a passing one.
    if (question.rounds == 0 &&
        (outcome->base_failed || (is_lacking && reading->cell.status() == v1::STATUS_ADDED))) {
      shown.kind = Shown::Kind::kUntestableBase;
      break;
    }
    if (outcome->diff_failed || (is_lacking && !request.method().at_once())) {
      shown.kind = Shown::Kind::kUntestable;
      break;
    }
    if (request.has_method()) request.mutable_method()->clear_at_once();
  }
  return shown;
}

absl::StatusOr<std::map<std::string, double>> SeriesProber::StoredLevels() {
  ASSIGN_OR_RETURN(auto levels, laboratory_.History(whole_.series));
  std::erase_if(levels, [](const auto& entry) { return entry.second <= 0; });
  for (auto& [revision, value] : levels) value = Sign() * std::log(value);
  return levels;
}

}  // namespace perflab::analyzer
