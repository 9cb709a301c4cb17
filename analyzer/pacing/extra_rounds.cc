#include "analyzer/pacing/extra_rounds.h"

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/matrix/build_matrix.h"
#include "analyzer/matrix/from_lab.h"
#include "analyzer/matrix/options.h"
#include "analyzer/matrix/verdict.h"
#include "analyzer/pacing/stopping_rule.h"
#include "analyzer/statistics/descriptive.h"
#include "model/launch_encoding.h"
#include "model/round_schedule.h"

namespace perflab::analyzer {
namespace {

// A suite's name and a batch's number.
using BatchKey = std::pair<std::string, uint32_t>;

// The ids of the metrics that need more rounds: first ones, or those that recheck them.
struct OpenMetrics {
  std::set<uint32_t> undecided;
  std::set<uint32_t> to_recheck;
};

OpenMetrics FindOpen(const LabRecords& records) {
  const v1::RunRequest& request = records.runs.front().request();
  OpenMetrics open;
  v1::Matrix heading;
  *heading.mutable_base() = request.arms(0);
  // The controller has checked them.
  *heading.mutable_options() = *CompleteOptions(OptionsOf(request.criteria()));
  for (int arm = 1; arm < request.arms_size(); ++arm) {
    *heading.mutable_diff() = request.arms(arm);
    const v1::Matrix matrix =
        BuildMatrix(CompareArms(records, {0, static_cast<uint32_t>(arm)}, heading));
    for (const v1::Row& row : matrix.rows()) {
      const v1::Cell& cell = row.cells(0);
      if (cell.status() != v1::STATUS_OK || row.subject().direction() == v1::DIRECTION_UNSPECIFIED)
        continue;
      if (cell.rechecked() ? cell.inconclusive() : DeservesRecheck(cell))
        open.to_recheck.insert(row.subject().id());
      if (cell.inconclusive()) open.undecided.insert(row.subject().id());
    }
  }
  return open;
}

// Up to the next decision point of the first rounds, or of the recheck. Each has the whole budget.
std::optional<v1::Stretch> ExtraRoundsFor(const LabRecords& records,
                                          const std::set<uint32_t>& metric_ids, bool recheck) {
  uint32_t end = 0;
  std::set<uint32_t> rounds;
  double spent_ns = 0;
  std::map<BatchKey, std::vector<double>> launch_ns;
  for (const v1::Launch& launch : records.launches) {
    end = std::max(end, launch.round() + 1);
    if (launch.recheck() == recheck) {
      rounds.insert(launch.round());
      spent_ns += static_cast<double>(launch.wall_ns());
    }
    if (std::ranges::any_of(launch.measurements(), [&](const v1::Measurement& one) {
          return metric_ids.contains(one.subject());
        }))
      launch_ns[{launch.suite(), launch.batch()}].push_back(static_cast<double>(launch.wall_ns()));
  }
  const auto* const decision_point = std::ranges::upper_bound(model::kRoundSchedule, rounds.size());
  if (launch_ns.empty() || decision_point == model::kRoundSchedule.end()) return std::nullopt;

  const v1::RunRequest& request = records.runs.front().request();
  const uint32_t more = *decision_point - static_cast<uint32_t>(rounds.size());
  v1::Stretch extra;
  extra.set_first_round(end);
  extra.set_end_round(end + more);
  extra.set_recheck(recheck);
  for (const auto& [batch, times] : launch_ns) {
    const auto& [suite, number] = batch;
    v1::Stretch::Batch& added = *extra.add_batches();
    added.set_suite(suite);
    added.set_number(number);
    spent_ns += statistics::Mean(times) * more * request.arms_size();
  }
  if (!rounds.empty() && absl::Nanoseconds(spent_ns) > BudgetOf(request)) return std::nullopt;
  return extra;
}

}  // namespace

std::optional<v1::Stretch> NextExtraRounds(const v1::Run& run, const v1::Job& job,
                                           v1::ReadLaunchesResponse stored) {
  LabRecords records{.runs = {run}};
  records.runs.front().clear_jobs();
  *records.runs.front().add_jobs() = job;
  for (const v1::Subject& subject : stored.subjects()) records.subjects[subject.id()] = subject;
  for (v1::Launch& part : *stored.mutable_launches())
    model::AppendPart(std::move(part), records.launches);

  const OpenMetrics open = FindOpen(records);
  if (run.adaptive() && std::ranges::none_of(records.launches, &v1::Launch::recheck)) {
    if (auto more = ExtraRoundsFor(records, open.undecided, /*recheck=*/false)) return more;
  }
  if (!run.request().recheck()) return std::nullopt;
  return ExtraRoundsFor(records, open.to_recheck, /*recheck=*/true);
}

}  // namespace perflab::analyzer
