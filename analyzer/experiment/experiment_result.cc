#include "analyzer/experiment/experiment_result.h"

#include <cmath>
#include <set>
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/output/quantity.h"

#include "common/protocol/time.h"
#include "common/text/glob.h"
#include "model/display_text.h"
#include "model/run_queries.h"

namespace perflab::analyzer {
namespace {

void NoteProblems(const v1::Run& run, ExperimentResult& result) {
  std::set<uint32_t> failed_arms;
  for (const v1::Job& job : run.jobs()) {
    for (const v1::StepFailure& failure : job.failures()) failed_arms.insert(failure.arm());
    const std::string& problem = job.failures().empty() ? job.message() : job.failures(0).message();
    if (result.problem.empty() && !problem.empty())
      result.problem = absl::StrCat(model::ShortName(job), ": ", problem);
  }
  result.diff_failed = failed_arms == std::set<uint32_t>{1};
  result.base_failed = failed_arms == std::set<uint32_t>{0};
}

std::array<std::string, 2> ProgramsOf(const v1::Job& job, const v1::Row& row) {
  std::array<std::string, 2> digests;
  for (const v1::Programs& one : job.programs()) {
    if (row.suites_size() == 1 && one.suite() == row.suites(0) && one.arm() < digests.size())
      digests[one.arm()] = one.digest();
  }
  return digests;
}

double SetupSecondsOf(const v1::Job& job) {
  return absl::ToDoubleSeconds(protocol::FromProto(job.progress().measuring_since()) -
                               protocol::FromProto(job.start_time()));
}

v1::Movement MovementOf(const v1::Row& row, const v1::Cell& cell, const v1::Platform& platform) {
  v1::Movement series;
  v1::Subject& subject = *series.mutable_subject();
  subject = cell.has_own_subject() ? cell.own_subject() : row.subject();
  subject.clear_id();
  // A matrix puts the suite before a name that several suites have.
  if (row.suites_size() == 1) {
    subject.set_benchmark(
        std::string(absl::StripPrefix(subject.benchmark(), row.suites(0) + ": ")));
  }
  series.set_machine(platform.machine());
  series.set_configuration(platform.configuration());
  series.set_before(cell.base());
  series.set_after(cell.diff());
  return series;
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

ChangeSize SeriesResult::SizeOf(v1::Verdict sought) const {
  // A change from or to zero has no ratio, and any size serves to tell it from none.
  if (!cell.has_ratio()) return Shows(sought) ? ChangeSize{1, 1, 1} : ChangeSize{};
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
  ExperimentResult result{.run = run.id()};
  NoteProblems(run, result);
  std::map<std::pair<std::string, std::string>, const v1::Job*> jobs;
  for (const v1::Job& job : run.jobs()) {
    jobs[{job.machine(), job.configuration()}] = &job;
    if (model::HasKnownPrograms(run, job))
      result.known_programs = std::ranges::max(job.programs(), {}, &v1::Programs::arm).digest();
  }
  for (const v1::Row& row : matrix.rows()) {
    for (const v1::Cell& cell : row.cells()) {
      const v1::Platform& platform = matrix.platforms(static_cast<int>(cell.platform()));
      const auto own = jobs.find({platform.machine(), platform.configuration()});
      const v1::Job& job = own == jobs.end() ? v1::Job::default_instance() : *own->second;
      const SeriesResult& series_result = result.series_results.emplace_back(
          SeriesResult{.series = MovementOf(row, cell, platform),
                       .suites = {row.suites().begin(), row.suites().end()},
                       .cell = cell,
                       .setup_seconds = SetupSecondsOf(job),
                       .programs = ProgramsOf(job, row)});
      result.by_key[series_result.Key()] = result.series_results.size() - 1;
    }
  }
  return result;
}

std::string DescribeResult(const ExperimentResult& result, const v1::Criteria& criteria) {
  const std::vector<std::string> metrics(criteria.metrics().begin(), criteria.metrics().end());
  std::map<std::string, int> verdicts;
  std::vector<const v1::Cell*> cells;
  for (const SeriesResult& series_result : result.series_results) {
    if (series_result.cell.status() != v1::STATUS_OK ||
        !text::PassesFilter(metrics, series_result.series.subject().metric()))
      continue;
    cells.push_back(&series_result.cell);
    ++verdicts[series_result.cell.inconclusive()
                   ? "inconclusive"
                   : model::VerdictTextFor(series_result.series.subject(),
                                           series_result.cell.verdict())];
  }
  if (!result.known_programs.empty()) return "the same programs as a commit before; not launched";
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
  if (!result.files.empty()) parts.push_back(output::CountText(result.files.size(), "file"));
  if (!result.problem.empty()) parts.push_back(result.problem);
  return parts.empty() ? "nothing was measured on both sides" : absl::StrJoin(parts, ", ");
}

std::vector<v1::Movement> SeriesOf(std::span<const SeriesResult> series_results) {
  std::vector<v1::Movement> series;
  std::ranges::transform(series_results, std::back_inserter(series), &SeriesResult::series);
  return series;
}

}  // namespace perflab::analyzer
