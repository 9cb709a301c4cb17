#include "controller/planning/stages.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "controller/planning/inspection_steps.h"
#include "controller/planning/paced_steps.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

constexpr size_t kStageBytes = size_t{1} << 20U;
// Command lines are short on Windows, so a longer selection launches the suite whole.
constexpr size_t kMostSelectedAtOnce = 100;

// Benchmarks that are launched together.
struct BatchOfSuite {
  const SuitePlan* plan = nullptr;
  uint32_t number = 0;                                         // 0 for the whole suite.
  std::map<uint32_t, std::vector<std::string>> listed_by_arm;  // An arm with none is absent.
};

std::vector<BatchOfSuite> WholeSuite(const SuitePlan& plan, uint32_t arms) {
  if (!plan.IsInShard(plan.suite().name())) return {};
  BatchOfSuite whole{.plan = &plan};
  for (uint32_t arm = 0; arm < arms; ++arm) whole.listed_by_arm[arm] = {};
  return {whole};
}

std::vector<BatchOfSuite> BatchesOf(const SuitePlan& plan, uint32_t arms,
                                    const Listings& listings) {
  if (plan.IsTimedCommand() && !plan.HasListCommand() && !plan.Wants(plan.suite().name()))
    return {};
  if (plan.MeasuresBuild() && plan.WantedBuildBenchmarks().empty()) return {};
  std::vector<std::string> names;
  std::map<std::string, std::set<uint32_t>> arms_by_name;
  for (uint32_t arm = 0; arm < arms; ++arm) {
    const auto listing = listings.find({plan.index(), arm});
    if (listing == listings.end() || listing->second.empty()) return WholeSuite(plan, arms);
    for (const std::string& name : listing->second) {
      if (!plan.Wants(name)) continue;
      if (!arms_by_name.contains(name)) names.push_back(name);
      arms_by_name[name].insert(arm);
    }
  }
  if (plan.batch() == 0 && names.size() > kMostSelectedAtOnce) return WholeSuite(plan, arms);
  std::erase_if(names, [&](const std::string& name) { return !plan.IsInShard(name); });
  const size_t size = plan.batch() == 0 ? names.size() : plan.batch();
  std::vector<BatchOfSuite> batches;
  for (size_t at = 0; at < names.size(); ++at) {
    if (at % size == 0)
      batches.push_back({.plan = &plan, .number = static_cast<uint32_t>(at / size + 1)});
    for (const uint32_t arm : arms_by_name[names[at]]) {
      batches.back().listed_by_arm[arm].push_back(names[at]);
    }
  }
  return batches;
}

// Moves those benchmarks into batches of their own, at the end. Their numbers follow those of their
// suite's batches, and do not depend on which others are moved.
void MoveToOwnBatches(const LaunchedAlone& alone, std::vector<BatchOfSuite>& batches) {
  if (alone.empty()) return;
  std::map<uint32_t, uint32_t> last_numbers;
  for (const BatchOfSuite& batch : batches) last_numbers[batch.plan->index()] = batch.number;
  std::vector<BatchOfSuite> singles;
  for (BatchOfSuite& batch : batches) {
    const uint32_t suite = batch.plan->index();
    std::set<std::string> names;
    for (const auto& [arm, listed] : batch.listed_by_arm)
      names.insert(listed.begin(), listed.end());
    for (const std::string& name : names) {
      const uint32_t number = ++last_numbers[suite];
      if (!alone.contains({suite, name})) continue;
      BatchOfSuite single{.plan = batch.plan, .number = number};
      for (auto& [arm, listed] : batch.listed_by_arm) {
        if (std::erase(listed, name) > 0) single.listed_by_arm[arm] = {name};
      }
      std::erase_if(batch.listed_by_arm, [](const auto& entry) { return entry.second.empty(); });
      singles.push_back(std::move(single));
    }
  }
  std::ranges::move(singles, std::back_inserter(batches));
}

std::string GroupName(v1::StepTag::Kind kind, uint32_t suite, uint32_t batch) {
  v1::StepTag tag;
  tag.set_kind(kind);
  tag.set_suite(suite);
  tag.set_batch(batch);
  return GroupOf(tag);
}

// A name is a glob too, and may match others than itself.
MeasuringStage InspectionStage(const v1::Run& run, const v1::Job& job,
                               std::span<const BatchOfSuite> batches) {
  MeasuringStage inspecting{.next_slot = 1};
  if (batches.empty()) return inspecting;
  const auto named = std::ranges::find_if(batches, [&](const BatchOfSuite& batch) {
    const std::vector<std::string>& listed = batch.listed_by_arm.begin()->second;
    return std::ranges::find_first_of(listed, run.request().filters()) != listed.end();
  });
  const BatchOfSuite& batch = named == batches.end() ? batches.front() : *named;
  for (const auto& [arm, listed] : batch.listed_by_arm) {
    std::ranges::move(
        InspectionSteps(*batch.plan, run.request().inspection(), job.facts(), arm, listed),
        std::back_inserter(inspecting.steps));
  }
  // With slots they run on the agent's own cores, as measuring does, and Go's names depend on that.
  for (uint64_t slot = 0; v1::Step & step : inspecting.steps) {
    step.set_slot(++slot);
    step.set_tolerates_load(true);
  }
  return inspecting;
}

}  // namespace

std::vector<v1::Step> PreparingSteps(const v1::Run& run, const v1::Job& job) {
  std::vector<v1::Step> steps;
  std::vector<v1::Step> after_builds;
  for (const SuitePlan& plan : SuitePlans(run, job)) {
    if (plan.MeasuresBuild() && plan.WantedBuildBenchmarks().empty()) continue;
    for (int arm = 0; arm < run.request().arms_size(); ++arm) {
      std::ranges::move(plan.BuildSteps(arm), std::back_inserter(steps));
      std::ranges::move(plan.ReadySteps(arm), std::back_inserter(after_builds));
      if (auto trial = job.paced() ? TrialStep(plan, arm) : std::nullopt)
        after_builds.push_back(*std::move(trial));
    }
    if (!HasPacer(run, job) || run.request().always_measure()) continue;
    if (auto compare = plan.CompareStep()) after_builds.push_back(*std::move(compare));
  }
  std::ranges::move(after_builds, std::back_inserter(steps));
  return steps;
}

std::vector<std::string> NamesToLaunch(const SuitePlan& plan, const Listings& listings) {
  std::vector<std::string> names;
  for (const BatchOfSuite& batch : BatchesOf(plan, plan.run().request().arms_size(), listings)) {
    if (batch.number == 0) return {""};
    std::set<std::string> taken;
    for (const auto& [arm, listed] : batch.listed_by_arm) {
      std::ranges::copy_if(listed, std::back_inserter(names),
                           [&](const std::string& name) { return taken.insert(name).second; });
    }
  }
  return names;
}

bool IsBroken(const SuitePlan& plan, const std::set<std::string>& failed_groups) {
  return failed_groups.contains(GroupName(v1::StepTag::KIND_BUILD, plan.index(), 0));
}

MeasuringStage MeasuringSteps(const v1::Run& run, const v1::Job& job, const Listings& listings,
                              const std::set<std::string>& failed_groups, uint64_t first_slot,
                              const std::optional<v1::Stretch>& extra_rounds,
                              const LaunchedAlone& alone) {
  const auto arms = static_cast<uint32_t>(run.request().arms_size());
  const std::vector<SuitePlan> plans = SuitePlans(run, job);
  std::vector<BatchOfSuite> batches;
  for (const SuitePlan& plan : plans) {
    if (IsBroken(plan, failed_groups)) continue;
    std::ranges::move(BatchesOf(plan, arms, listings), std::back_inserter(batches));
  }

  if (model::HasKnownPrograms(run, job)) return {.next_slot = first_slot};
  if (run.request().has_inspection())
    return first_slot == 0 ? InspectionStage(run, job, batches)
                           : MeasuringStage{.next_slot = first_slot};

  const size_t planned = batches.size();
  MoveToOwnBatches(alone, batches);

  std::set<std::pair<std::string, uint32_t>> chosen;
  if (extra_rounds) {
    first_slot = std::max<uint64_t>(first_slot, extra_rounds->first_round() * batches.size());
    for (const v1::Stretch::Batch& one : extra_rounds->batches())
      chosen.emplace(one.suite(), one.number());
  }
  const uint64_t end_round = extra_rounds ? extra_rounds->end_round() : run.rounds();
  MeasuringStage measuring{.next_slot = first_slot};
  // A failed or settled batch keeps its slots, empty, so that the numbering of the others holds.
  for (size_t at = 0; at < batches.size(); ++at) {
    BatchOfSuite& batch = batches[at];
    if ((extra_rounds && !chosen.contains({batch.plan->suite().name(), batch.number})) ||
        failed_groups.contains(
            GroupName(v1::StepTag::KIND_LAUNCH, batch.plan->index(), batch.number))) {
      batch.listed_by_arm.clear();
    }
    const uint64_t rounds_done =
        first_slot / batches.size() + (at < first_slot % batches.size() ? 1 : 0);
    measuring.launches_left +=
        (end_round - std::min(rounds_done, end_round)) * batch.listed_by_arm.size();
  }
  size_t bytes = 0;
  while (measuring.steps.size() < measuring.launches_left && bytes < kStageBytes) {
    // Only the controller can tell that a result is unreadable, so the first round is a stage of
    // its own, and a broken suite costs no more than that.
    const bool after_first_round =
        measuring.next_slot == planned || measuring.next_slot == batches.size();
    if (after_first_round && !measuring.steps.empty()) break;
    const uint64_t slot = measuring.next_slot++;
    const uint64_t at = slot % batches.size();
    const auto round = static_cast<uint32_t>(slot / batches.size());
    for (const uint32_t arm : BalancedOrder(arms, round, job.id() * planned + at)) {
      const auto listed = batches[at].listed_by_arm.find(arm);
      if (listed == batches[at].listed_by_arm.end()) continue;
      v1::Step& step = measuring.steps.emplace_back(
          batches[at].plan->LaunchStep(arm, batches[at].number, round, listed->second));
      step.set_slot(slot + 1);
      step.mutable_tag()->set_recheck(extra_rounds && extra_rounds->recheck());
      bytes += step.ByteSizeLong();
    }
  }
  return measuring;
}

std::vector<uint32_t> BalancedOrder(uint32_t arms, uint32_t round, uint64_t seed) {
  std::seed_seq seeds = {seed, seed >> 32U, uint64_t{round / arms}};
  std::minstd_rand random(seeds);
  std::vector<uint32_t> order(arms);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  std::ranges::rotate(order, order.begin() + round % arms);
  return order;
}

}  // namespace perflab::controller
