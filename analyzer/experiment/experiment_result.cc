#include "analyzer/experiment/experiment_result.h"

#include <cmath>
#include <set>
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/output/quantity.h"
#include "model/instruction_counts.h"
#include "model/run_queries.h"
#include "common/protocol/time.h"
#include "model/display_text.h"
#include "common/text/glob.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostBenchmarksTested = 500;
constexpr size_t kMostSeriesBytes = size_t{256} << 10U;

void NoteProblems(const v1::Run& run, ExperimentResult& outcome) {
  std::set<uint32_t> failed_arms;
  for (const v1::Job& job : run.jobs()) {
    for (const v1::StepFailure& failure : job.failures()) failed_arms.insert(failure.arm());
    const std::string& problem = job.failures().empty() ? job.message() : job.failures(0).message();
    if (outcome.problem.empty() && !problem.empty())
      outcome.problem = absl::StrCat(results::ShortName(job), ": ", problem);
  }
  outcome.diff_failed = failed_arms == std::set<uint32_t>{1};
  outcome.base_failed = failed_arms == std::set<uint32_t>{0};
}

std::array<std::string, 2> ProgramsOf(const v1::Job& job, const v1::Row& row) {
  std::array<std::string, 2> digests;
  for (const v1::Programs& one : job.programs()) {
    if (row.suites_size() == 1 && one.suite() == row.suites(0) && one.arm() < digests.size())
      digests[one.arm()] = one.digest();
  }
  return digests;
}

}  // namespace

std::string SeriesKey(const v1::Movement& series) {
  const v1::Subject& subject = series.subject();
  return absl::StrJoin({subject.benchmark(), subject.metric(), subject.unit(), series.machine(),
                        series.configuration()},
                       absl::string_view("\0", 1));
}

v1::Placement PlacementOf(const v1::Movement& series) {
  v1::Placement placement;
  placement.set_machine(series.machine());
  placement.set_configuration(series.configuration());
  return placement;
}

std::string SeriesResult::Key() const {
  return absl::StrCat(SeriesKey(series), "\n", absl::StrJoin(suites, "\n"));
}

Size SeriesResult::SizeOf(v1::Verdict sought) const {
  // A change from or to zero has no ratio, and any size serves to tell it from none.
  if (!cell.has_ratio()) return Shows(sought) ? Size{1, 1, 1} : Size{};
  const double sign = sought == v1::VERDICT_SLOWER ? -1 : 1;
  const double estimate = sign * std::log(cell.ratio());
  if (!cell.has_ratio_low()) return {estimate, -HUGE_VAL, HUGE_VAL};
  const double one = sign * std::log(cell.ratio_low());
  const double other = sign * std::log(cell.ratio_high());
  return {estimate, std::min(one, other), std::max(one, other)};
}

const SeriesResult* ExperimentResult::Find(const std::string& key) const {
  const auto found = by_key.find(key);
  return found == by_key.end() ? nullptr : &series_results[found->second];
}

ExperimentResult ExperimentResultOf(const v1::Run& run, const v1::Matrix& matrix) {
  ExperimentResult outcome{.run = run.id()};
  NoteProblems(run, outcome);
  std::map<std::pair<std::string, std::string>, const v1::Job*> jobs;
  for (const v1::Job& job : run.jobs()) {
    jobs[{job.machine(), job.configuration()}] = &job;
    if (results::HasKnownPrograms(run, job))
      outcome.known_programs = std::ranges::max(job.programs(), {}, &v1::Programs::arm).digest();
  }
  for (const v1::Row& row : matrix.rows()) {
    for (const v1::Cell& cell : row.cells()) {
      const v1::Platform& platform = matrix.platforms(static_cast<int>(cell.platform()));
      const auto own = jobs.find({platform.machine(), platform.configuration()});
      const v1::Job& job = own == jobs.end() ? v1::Job::default_instance() : *own->second;
      SeriesResult& reading = outcome.series_results.emplace_back(
          SeriesResult{.suites = {row.suites().begin(), row.suites().end()},
                  .cell = cell,
                  .setup_seconds =
                      absl::ToDoubleSeconds(results::FromProto(job.progress().measuring_since()) -
                                            results::FromProto(job.start_time())),
                  .programs = ProgramsOf(job, row)});
      v1::Subject& subject = *reading.series.mutable_subject() =
          cell.has_own_subject() ? cell.own_subject() : row.subject();
      subject.clear_id();
      // A matrix puts the suite before a name that several suites have.
      if (row.suites_size() == 1)
        subject.set_benchmark(
            std::string(absl::StripPrefix(subject.benchmark(), row.suites(0) + ": ")));
      reading.series.set_machine(platform.machine());
      reading.series.set_configuration(platform.configuration());
      reading.series.set_before(cell.base());
      reading.series.set_after(cell.diff());
      outcome.by_key[reading.Key()] = outcome.series_results.size() - 1;
    }
  }
  return outcome;
}

std::string Described(const ExperimentResult& outcome, const v1::Criteria& criteria) {
  const std::vector<std::string> metrics(criteria.metrics().begin(), criteria.metrics().end());
  std::map<std::string, int> verdicts;
  std::vector<const v1::Cell*> cells;
  for (const SeriesResult& reading : outcome.series_results) {
    if (reading.cell.status() != v1::STATUS_OK ||
        !text::PassesFilter(metrics, reading.series.subject().metric()))
      continue;
    cells.push_back(&reading.cell);
    ++verdicts[reading.cell.inconclusive()
                   ? "inconclusive"
                   : results::VerdictTextFor(reading.series.subject(), reading.cell.verdict())];
  }
  if (!outcome.known_programs.empty()) return "the same programs as a commit before; not launched";
  std::vector<std::string> parts;
  if (cells.size() == 1 && cells[0]->has_ratio()) {
    const v1::Cell& cell = *cells[0];
    const std::string interval = absl::StrCat(" (", output::RatioText(cell.ratio_low()), "-",
                                              output::RatioText(cell.ratio_high()), ")");
    parts.push_back(absl::StrCat("ratio ", output::RatioText(cell.ratio()),
                                 cell.has_ratio_low() ? interval : "", " in ",
                                 output::CountText(cell.base_count(), "round")));
  } else {
    for (const auto& [verdict, count] : verdicts)
      parts.push_back(absl::StrCat(count, " ", verdict));
  }
  if (!outcome.files.empty()) parts.push_back(output::CountText(outcome.files.size(), "file"));
  if (!outcome.problem.empty()) parts.push_back(outcome.problem);
  return parts.empty() ? "nothing was measured on both sides" : absl::StrJoin(parts, ", ");
}

void NarrowTo(std::span<const v1::Movement> series, v1::RunRequest& request) {
  std::set<std::string> benchmarks;
  std::set<std::string> metrics;
  std::set<std::pair<std::string, std::string>> platforms;
  request.clear_platforms();
  for (const v1::Movement& one : series) {
    benchmarks.insert(one.subject().benchmark());
    metrics.insert(one.subject().metric());
    if (platforms.emplace(one.machine(), one.configuration()).second)
      *request.add_platforms() = PlacementOf(one);
  }
  request.mutable_filters()->Assign(benchmarks.begin(), benchmarks.end());
  request.mutable_criteria()->mutable_metrics()->Assign(metrics.begin(), metrics.end());
  request.set_spread(v1::SPREAD_EVERY);
  // A suite's series may have been measured in the other way, on request.
  const auto counted = std::ranges::count_if(
      series, [](const v1::Movement& one) { return results::IsInstructionCount(one.subject()); });
  if (counted == std::ssize(series)) request.set_measure(v1::MEASURE_INSTRUCTIONS);
  if (counted == 0) request.set_measure(v1::MEASURE_TIME);
}

std::vector<v1::Movement> SeriesOf(std::span<const SeriesResult> series_results) {
  std::vector<v1::Movement> series;
  std::ranges::transform(series_results, std::back_inserter(series), &SeriesResult::series);
  return series;
}

v1::RunRequest RequestFor(v1::RunRequest asked, std::span<const SeriesResult> series_results,
                          const std::string& base, const std::string& diff) {
  NarrowTo(SeriesOf(series_results), asked);
  std::set<std::string> suites;
  for (const SeriesResult& one : series_results) suites.insert(one.suites.begin(), one.suites.end());
  asked.mutable_suites()->Assign(suites.begin(), suites.end());
  for (v1::Placement& platform : *asked.mutable_platforms()) {
    if (!asked.arms(0).configuration().empty()) platform.clear_configuration();
  }
  return Between(std::move(asked), base, diff);
}

v1::RunRequest Between(v1::RunRequest asked, const std::string& base, const std::string& diff) {
  for (int arm = 0; arm < 2; ++arm) {
    const std::string& id = arm == 0 ? base : diff;
    v1::Revision& revision = *asked.mutable_arms(arm)->mutable_revision();
    if (revision.id() == id) continue;
    revision.Clear();
    revision.set_id(id);
  }
  return asked;
}

size_t CountFitting(std::span<const v1::Movement> series) {
  std::set<absl::string_view> benchmarks;
  size_t bytes = 0;
  for (size_t count = 0; count < series.size(); ++count) {
    benchmarks.insert(series[count].subject().benchmark());
    bytes += series[count].ByteSizeLong();
    if (benchmarks.size() > kMostBenchmarksTested || bytes > kMostSeriesBytes) return count;
  }
  return series.size();
}

}  // namespace perflab::analyzer
