#include "analyzer/investigate/series_prober.h"

#include <cmath>
#include "analyzer/experiment/experiment_request.h"
#include "analyzer/matrix/verdict.h"
#include "common/status/status.h"

namespace perflab::analyzer {
namespace {

// Tells a run that follows a failure from one that a search repeats.
constexpr int kAfterFailedRun = 1000;

// As in SeriesResult::SizeOf, a change from or to zero has the size 1.
double LogRatio(double base, double diff) {
  if (base > 0 && diff > 0) return std::log(diff / base);
  const double growth = diff - base;
  return growth == 0 ? 0 : std::copysign(1, growth);
}

}  // namespace

double SeriesProber::Sign() const {
  const bool rise_is_worse = IsWorse(whole_.series.subject(), 1, 2);
  const bool seeks_worse = sought_ == v1::VERDICT_SLOWER;
  return rise_is_worse == seeks_worse ? 1 : -1;
}

ProbeResult SeriesProber::ProbeResultOf(const SeriesResult& series_result) const {
  const v1::Cell& cell = series_result.cell;
  ProbeResult measurement{.kind = series_result.Shows(sought_) ? ProbeResult::Kind::kChanged
                                                               : ProbeResult::Kind::kUnchanged,
                          .size = series_result.SizeOf(sought_),
                          .ratio = cell.has_ratio() ? std::optional(cell.ratio()) : std::nullopt,
                          .series = series_result.series,
                          .programs = series_result.programs};
  const auto& base = cell.base_distribution().launches();
  const auto& diff = cell.diff_distribution().launches();
  for (int round = 0; round < std::min(base.size(), diff.size()); ++round) {
    measurement.rounds.push_back(Sign() * LogRatio(base[round], diff[round]));
  }
  if (measurement.rounds.empty()) measurement.rounds = {measurement.size.estimate};
  return measurement;
}

const ExperimentResult* SeriesProber::DirectTest(const v1::Range& range) const {
  const auto found = direct_tests_.find({range.base(), range.last()});
  return found == direct_tests_.end() ? nullptr : found->second;
}

absl::StatusOr<ProbeResult> SeriesProber::Measure(const Probe& probe) {
  v1::RunRequest request = RequestFor(asked_, {&whole_, 1}, probe.base, probe.diff);
  if (probe.rounds > 0) {
    request.set_rounds(probe.rounds);
    // The way that the two ends were measured is known to be sound, and its noise is known.
    if (whole_.cell.has_method()) *request.mutable_method() = whole_.cell.method();
    request.mutable_known_programs()->Assign(probe.known_programs.begin(),
                                             probe.known_programs.end());
  }
  ProbeResult measurement;
  for (const int repeat : {probe.repeat, probe.repeat + kAfterFailedRun}) {
    ASSIGN_OR_RETURN(const ExperimentResult* result, runner_.Run(probe.aim, request, repeat));
    const SeriesResult* series_result = result->Find(whole_.Key());
    if (series_result != nullptr && series_result->cell.status() == v1::STATUS_OK) {
      if (probe.rounds == 0) direct_tests_[{probe.base, probe.diff}] = result;
      return ProbeResultOf(*series_result);
    }
    if (!result->known_programs.empty())
      return ProbeResult{.kind = ProbeResult::Kind::kKnownPrograms,
                         .programs = {"", result->known_programs}};
    measurement.why = result->problem.empty() ? "one side lacks the benchmark" : result->problem;
    const bool is_lacking = series_result != nullptr && result->problem.empty();
    const bool base_lacks_it = is_lacking && series_result->cell.status() == v1::STATUS_ADDED;
    // A short probe's base has been measured before, so its failure is a passing one.
    if (probe.rounds == 0 && (result->base_failed || base_lacks_it)) {
      measurement.kind = ProbeResult::Kind::kUntestableBase;
      break;
    }
    if (result->diff_failed || (is_lacking && !request.method().at_once())) {
      measurement.kind = ProbeResult::Kind::kUntestable;
      break;
    }
    if (request.has_method()) request.mutable_method()->clear_at_once();
  }
  return measurement;
}

absl::StatusOr<std::map<std::string, double>> SeriesProber::StoredLevels() {
  ASSIGN_OR_RETURN(auto levels, runner_.History(whole_.series));
  std::erase_if(levels, [](const auto& entry) { return entry.second <= 0; });
  for (auto& [revision, value] : levels) value = Sign() * std::log(value);
  return levels;
}

}  // namespace perflab::analyzer
