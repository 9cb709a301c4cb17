#include "controller/planning/paced_steps.h"

#include <algorithm>
#include <set>

#include "common/protocol/time.h"
#include "common/text/escape.h"
#include "controller/planning/profilers.h"
#include "model/measuring_method.h"

namespace perflab::controller {
namespace {

// A batch is large enough to spread its start over, and small enough to keep a round's arms close.
constexpr double kStartsInBatch = 6;
constexpr absl::Duration kShortestBatch = absl::Milliseconds(24);
constexpr size_t kLargestOwnBatch = 100;
// A listing that waits more than this does so too unevenly to show a benchmark's few waits.
constexpr uint64_t kMostStartWaits = 12;

// Found also for a suite that is not listed, whose flags may still be read.
const formats::Timing* TimingOf(const SuitePlan& plan) {
  const formats::Harness* harness =
      plan.format().empty() ? nullptr : formats::FindHarness(plan.format(), "");
  return harness == nullptr ? nullptr : harness->timing;
}

formats::UserTimingFlags UserTimingFlagsOf(const SuitePlan& plan) {
  const formats::Timing* timing = TimingOf(plan);
  return timing == nullptr ? formats::UserTimingFlags()
                           : formats::UserTimingFlagsOf(*timing, plan.RunCommandWithVariables());
}

// Only a command that has listed its benchmarks is known to pass arguments on.
formats::MeasuringLengths LengthsOf(const SuitePlan& plan, const ListingFacts& facts) {
  if (plan.harness() == nullptr || UserTimingFlagsOf(plan).set_length) return {};
  if (!facts.whole_seconds && !plan.CountsInstructions()) return plan.harness()->timing->lengths;
  const absl::Duration only =
      facts.whole_seconds ? absl::Seconds(1) : CountingLength(plan.format());
  return {only, only, only, only};
}

bool CanShareCore(const SuitePlan& plan) {
  return plan.harness() != nullptr && plan.harness()->timing->goes_by_cpu_time != nullptr &&
         plan.job().facts().os() == "linux" && !plan.run().request().back_to_back() &&
         !UserTimingFlagsOf(plan).forbid_cpu_time && !plan.CountsInstructions();
}

void ChooseBatch(absl::string_view os, model::PacedSuite& suite) {
  if (suite.lengths.shortest == absl::ZeroDuration()) return;
  suite.batch_time = std::max(suite.start * kStartsInBatch, kShortestBatch);
  // A filter may give each name three times, and must fit a command line.
  const size_t longest = std::ranges::max(suite.listed, {}, &std::string::size).size();
  constexpr size_t kBytesAroundName = 8;
  const size_t room_for_names = os == "windows" ? 2000 : 30'000;
  const size_t fitting = room_for_names / (longest + kBytesAroundName);
  suite.batch = std::clamp<size_t>(fitting, 1, kLargestOwnBatch);
  suite.batch = suite.BatchSizeFor(suite.lengths.shortest);
}

}  // namespace

v1::Method FixedMethod(const SuitePlan& plan, const ListingFacts& facts, const v1::Method& wished) {
  const formats::MeasuringLengths lengths = LengthsOf(plan, facts);
  if (wished.length_ns() <= 0) return model::MethodOf(lengths.steady);
  const absl::Duration longest =
      plan.run().request().has_inspection() && lengths.longest > absl::ZeroDuration()
          ? absl::InfiniteDuration()
          : lengths.longest;
  return model::MethodOf(std::clamp(model::LengthOf(wished), lengths.shortest, longest),
                         wished.at_once() && CanShareCore(plan));
}

void ApplyMethod(const SuitePlan& plan, v1::Method method, v1::Step& step) {
  method.set_own_flags(text::ValidUtf8(UserTimingFlagsOf(plan).text));
  if (step.tag().listed().empty() && step.tag().kind() != v1::StepTag::KIND_LIST)
    method.clear_length_ns();
  step.set_at_once(method.at_once());
  *step.mutable_tag()->mutable_method() = method;
  if (method.length_ns() == 0) return;
  formats::Invocation invocation;
  formats::AddTiming(*TimingOf(plan), plan.RunCommandWithVariables(), model::LengthOf(method),
                     method.at_once(), invocation);
  v1::Task& task = *step.mutable_task();
  (*task.mutable_values())["args"].mutable_words()->Add(invocation.arguments.begin(),
                                                        invocation.arguments.end());
  for (const auto& [name, value] : invocation.environment) (*task.mutable_env())[name] = value;
  if (plan.format() == "pytest-benchmark") AddPytestPlugin(task);
}

std::optional<v1::Step> TrialStep(const SuitePlan& plan, uint32_t arm) {
  const absl::Duration shortest = LengthsOf(plan, {}).shortest;
  if (shortest == absl::ZeroDuration() || !TimingOf(plan)->may_want_whole_seconds)
    return std::nullopt;
  v1::Step step = plan.ListStep(arm);
  step.set_title(step.title() + ", to see whether it takes short lengths");
  ApplyMethod(plan, model::MethodOf(shortest), step);
  return step;
}

std::string CostHint(const SuitePlan& plan, const v1::StepResult& launch) {
  const v1::StepTag& tag = launch.tag();
  if (plan.CountsInstructions() || tag.method().own_flags().empty() || tag.listed().empty())
    return "";
  const absl::Duration each = absl::Nanoseconds(launch.usage().wall_ns()) / tag.listed_size();
  return absl::StrCat("suite ", text::Quoted(plan.suite().name()), " gives ",
                      text::Printable(tag.method().own_flags()), " itself, and a launch takes ",
                      absl::FormatDuration(absl::Ceil(each, absl::Milliseconds(1))),
                      " for each benchmark; left to perflab, measuring starts at a length of ",
                      absl::FormatDuration(TimingOf(plan)->lengths.shortest),
                      ", and is longer only where it must be");
}

model::PacedSuite PacedSuiteOf(const SuitePlan& plan, const Listings& listings,
                               const ListingFacts& facts) {
  model::PacedSuite suite{.index = plan.index(),
                          .name = plan.suite().name(),
                          .listed = NamesToLaunch(plan, listings),
                          .has_layouts = plan.has_layouts(),
                          .counts_instructions = plan.CountsInstructions(),
                          .is_service = plan.IsService()};
  if (suite.listed.empty()) return suite;
  v1::Step sample = plan.LaunchStep(0, 0, 0, {});
  if (plan.format() == "pytest-benchmark") AddPytestPlugin(*sample.mutable_task());
  suite.step_bytes = sample.ByteSizeLong();
  if (suite.listed.front().empty()) return suite;
  suite.batch = plan.batch() == 0 ? suite.listed.size() : plan.batch();
  if (plan.harness() == nullptr) return suite;

  const formats::Timing& timing = *plan.harness()->timing;
  const v1::Usage usage = facts.least_usage.value_or(v1::Usage());
  suite.produces = plan.harness()->produces;
  suite.lengths = LengthsOf(plan, facts);
  suite.lengths_spent = timing.lengths_spent;
  suite.start = std::max(timing.start, absl::Nanoseconds(usage.wall_ns()));
  if (usage.has_waits() && usage.waits() <= kMostStartWaits) suite.start_waits = usage.waits();
  if (timing.waits_in_log != nullptr) suite.start_waits = 0;
  if (plan.suite().any_batch() && !plan.CountsInstructions())
    ChooseBatch(plan.job().facts().os(), suite);
  if (CanShareCore(plan)) suite.can_share_core = timing.goes_by_cpu_time;
  return suite;
}

MeasuringStage PlannedSteps(const v1::Run& run, const v1::Job& job, const Listings& listings,
                            const v1::StagePlan& stage, uint64_t first_slot) {
  const auto arms = static_cast<uint32_t>(run.request().arms_size());
  const std::vector<SuitePlan> plans = SuitePlans(run, job);
  std::map<std::pair<uint32_t, uint32_t>, std::set<absl::string_view>> listed_by_suite_and_arm;
  for (const auto& [key, names] : listings)
    listed_by_suite_and_arm[key].insert(names.begin(), names.end());
  MeasuringStage measuring{.next_slot = first_slot};
  for (const v1::StagePlan::Batch& batch : stage.batches()) {
    const SuitePlan& plan = *std::ranges::find(plans, batch.suite(), &SuitePlan::index);
    for (uint32_t round = batch.first_round(); round < batch.first_round() + batch.rounds();
         ++round) {
      ++measuring.next_slot;
      // Batches of one suite share a seed, so that turns stay even when a benchmark changes batch.
      for (const uint32_t arm :
           BalancedOrder(arms, round, job.id() * plans.size() + batch.suite())) {
        std::vector<std::string> listed;
        std::ranges::copy_if(batch.listed(), std::back_inserter(listed), [&](const auto& name) {
          return listed_by_suite_and_arm[{batch.suite(), arm}].contains(name);
        });
        if (listed.empty() && !batch.listed().empty()) continue;
        v1::Step& step =
            measuring.steps.emplace_back(plan.LaunchStep(arm, batch.number(), round, listed));
        step.set_slot(measuring.next_slot);
        step.mutable_tag()->set_recheck(batch.recheck());
        ApplyMethod(plan, batch.method(), step);
        if (batch.method().check()) step.set_title("a long launch to check " + step.title());
        // The suite's timeout is for one benchmark, and it is the lab that chose to batch them.
        if (plan.suite().any_batch() && listed.size() > 1) {
          *step.mutable_task()->mutable_timeout() =
              protocol::ToProto(protocol::FromProto(step.task().timeout()) * listed.size());
        }
      }
    }
  }
  measuring.launches_left = measuring.steps.size();
  return measuring;
}

}  // namespace perflab::controller
