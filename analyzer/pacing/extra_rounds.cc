#include "analyzer/pacing/extra_rounds.h"

#include <algorithm>
#include <map>
#include <set>
#include "analyzer/matrix/build_matrix.h"
#include "analyzer/matrix/from_lab.h"
#include "analyzer/matrix/options.h"
#include "analyzer/statistics/descriptive.h"
#include "model/launch_encoding.h"
#include "model/round_schedule.h"
#include "common/protocol/time.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kUsualRunBudget = absl::Hours(1);

using BatchKey = std::pair<std::string, uint32_t>;

// The subjects that are still open, in the first rounds and in those that check them.
struct OpenSubjects {
  std::set<uint32_t> undecided;
  std::set<uint32_t> to_recheck;
};

OpenSubjects FindOpen(const LabRecords& records) {
  const v1::RunRequest& request = records.runs.front().request();
  OpenSubjects open;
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
      const bool flagged = cell.verdict() == v1::VERDICT_SLOWER && !cell.exact();
      if (cell.rechecked() ? cell.inconclusive() : flagged)
        open.to_recheck.insert(row.subject().id());
      if (cell.inconclusive()) open.undecided.insert(row.subject().id());
    }
  }
  return open;
}

// Up to the next look of the first rounds, or of the recheck, each of which has the whole budget.
std::optional<v1::Stretch> StretchFor(const LabRecords& records, const std::set<uint32_t>& subjects,
                                      bool recheck) {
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
          return subjects.contains(one.subject());
        }))
      launch_ns[{launch.suite(), launch.batch()}].push_back(static_cast<double>(launch.wall_ns()));
  }
  const auto* const look = std::ranges::upper_bound(results::kRoundSchedule, rounds.size());
  if (launch_ns.empty() || look == results::kRoundSchedule.end()) return std::nullopt;

  const v1::RunRequest& request = records.runs.front().request();
  const uint32_t more = *look - static_cast<uint32_t>(rounds.size());
  v1::Stretch stretch;
  stretch.set_first_round(end);
  stretch.set_end_round(end + more);
  stretch.set_recheck(recheck);
  for (const auto& [batch, times] : launch_ns) {
    v1::Stretch::Batch& added = *stretch.add_batches();
    added.set_suite(batch.first);
    added.set_number(batch.second);
    spent_ns += statistics::Mean(times) * more * request.arms_size();
  }
  const absl::Duration budget =
      request.has_budget() ? results::FromProto(request.budget()) : kUsualRunBudget;
  if (!rounds.empty() && absl::Nanoseconds(spent_ns) > budget) return std::nullopt;
  return stretch;
}

}  // namespace

std::optional<v1::Stretch> NextExtraRounds(const v1::Run& run, const v1::Job& job,
                                       v1::ReadLaunchesResponse stored) {
  LabRecords records{.runs = {run}};
  records.runs.front().clear_jobs();
  *records.runs.front().add_jobs() = job;
  for (const v1::Subject& subject : stored.subjects()) records.subjects[subject.id()] = subject;
  for (v1::Launch& part : *stored.mutable_launches())
    results::AppendPart(std::move(part), records.launches);

  const OpenSubjects open = FindOpen(records);
  if (run.adaptive() && std::ranges::none_of(records.launches, &v1::Launch::recheck)) {
    if (auto more = StretchFor(records, open.undecided, /*recheck=*/false)) return more;
  }
  if (!run.request().recheck()) return std::nullopt;
  return StretchFor(records, open.to_recheck, /*recheck=*/true);
}

}  // namespace perflab::analyzer
