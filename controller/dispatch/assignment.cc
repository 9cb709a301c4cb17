#include "controller/dispatch/assignment.h"

#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/text/escape.h"
#include "controller/dispatch/stored_listings.h"
#include "controller/planning/stages.h"
#include "controller/planning/suite_plan.h"
#include "controller/registry/project_secrets.h"
#include "controller/scheduler/job_state.h"
#include "controller/store/records.h"
#include "model/launch_encoding.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

constexpr size_t kMostIdenticalNamed = 5000;
constexpr size_t kProgramsDigestLength = 24;

std::string AttemptKey(const v1::Lease& lease) {
  return Key(Table::kAttempt, lease.job_id(), lease.attempt());
}

std::string ExtraRoundsKey(const v1::Lease& lease) {
  return Key(Table::kStretch, lease.job_id(), lease.attempt());
}

std::string PlanKey(const v1::Lease& lease) {
  return Key(Table::kStagePlan, lease.job_id(), lease.attempt());
}

void NoteFailure(Assignment& assignment, const std::string& group, const v1::StepFailure& failure) {
  v1::Attempt& attempt = assignment.attempt;
  if (std::ranges::count(attempt.failed_groups(), group) > 0) return;
  attempt.add_failed_groups(group);
  // A pacer puts a benchmark into one batch after another.
  const bool is_repeat = HasPacer(assignment.run, assignment.job) &&
                         std::ranges::count(assignment.job.failures(), failure.message(),
                                            &v1::StepFailure::message) > 0;
  if (!is_repeat) AddFailure(assignment.job, failure);
  if (attempt.failures_size() < kMostFailuresKept) *attempt.add_failures() = failure;
}

// Takes over the slots, the failures and the extra rounds of earlier attempts with the same machine
// and benchmarks.
absl::Status ContinueEarlierAttempts(Assignment& now, const Store& store,
                                     std::optional<v1::Stretch>& extra_rounds) {
  ASSIGN_OR_RETURN(const Listings listings, ListingsOf(now.run, now.lease, store));
  v1::Lease lease = now.lease;
  for (lease.set_attempt(1); lease.attempt() < now.lease.attempt();
       lease.set_attempt(lease.attempt() + 1)) {
    ASSIGN_OR_RETURN(const auto earlier, store.Get<v1::Attempt>(AttemptKey(lease)));
    if (earlier.machine_id() != now.attempt.machine_id() || earlier.stage() == 1) continue;
    ASSIGN_OR_RETURN(const Listings listed, ListingsOf(now.run, lease, store));
    if (listed != listings) continue;
    now.job.add_continued_attempts(lease.attempt());
    ASSIGN_OR_RETURN(extra_rounds, store.Find<v1::Stretch>(ExtraRoundsKey(lease)));
    now.attempt.set_next_slot(std::max(now.attempt.next_slot(), earlier.slots_done()));
    for (int at = 0; at < earlier.failed_groups_size(); ++at) {
      NoteFailure(now, earlier.failed_groups(at),
                  earlier.failures(std::min(at, earlier.failures_size() - 1)));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<MeasuringStage> MeasuringStageOf(const Assignment& assignment, const Store& store,
                                                const std::optional<v1::Stretch>& extra_rounds) {
  ASSIGN_OR_RETURN(const Listings listings, ListingsOf(assignment.run, assignment.lease, store));
  const auto& [lease, run, job, attempt] = assignment;
  ASSIGN_OR_RETURN(const LaunchedAlone alone, LaunchedAloneIn(run, job, lease, store));
  const auto& failed = attempt.failed_groups();
  MeasuringStage measuring = MeasuringSteps(run, job, listings, {failed.begin(), failed.end()},
                                            attempt.first_slot(), extra_rounds, alone);
  if (!job.paced()) return measuring;
  for (const SuitePlan& plan : SuitePlans(run, job)) {
    ASSIGN_OR_RETURN(const ListingFacts facts, ListingFactsOf(run, lease, plan.index(), store));
    for (v1::Step& step : measuring.steps) {
      if (step.tag().suite() != plan.index()) continue;
      const v1::Method& wished =
          step.tag().has_method() ? step.tag().method() : run.request().method();
      ApplyMethod(plan, FixedMethod(plan, facts, wished), step);
    }
  }
  return measuring;
}

absl::StatusOr<MeasuringStage> MeasuringStageOf(const Assignment& assignment, const Store& store,
                                                const v1::StagePlan& plan) {
  ASSIGN_OR_RETURN(const Listings listings, ListingsOf(assignment.run, assignment.lease, store));
  return PlannedSteps(assignment.run, assignment.job, listings, plan,
                      assignment.attempt.first_slot());
}

// Names the benchmarks that go unmeasured, or else stands for their suite.
absl::Status MarkIdentical(const Assignment& assignment, const Store& store, uint32_t suite,
                           std::optional<v1::Launch>& launch) {
  ASSIGN_OR_RETURN(const Listings listings, ListingsOf(assignment.run, assignment.lease, store));
  const std::vector<std::string> names =
      NamesToLaunch(SuitePlan(assignment.run, assignment.job, suite), listings);
  launch->set_identical(true);
  if (names.empty()) {
    launch.reset();
  } else if (!names.front().empty() && names.size() <= kMostIdenticalNamed) {
    launch->mutable_listed()->Assign(names.begin(), names.end());
  }
  return absl::OkStatus();
}

// As much of a launch's log as a person wants to see beside its failure.
std::string ShortTail(absl::string_view log) {
  constexpr size_t kMostBytes = 2000;
  constexpr size_t kMostLines = 20;
  log = absl::StripTrailingAsciiWhitespace(log);
  log.remove_prefix(log.size() - std::min(log.size(), kMostBytes));
  const std::vector<absl::string_view> lines = absl::StrSplit(log, '\n');
  return text::ValidUtf8(
      absl::StrJoin(std::span(lines).last(std::min(lines.size(), kMostLines)), "\n"));
}

std::string TailOf(const v1::StepResult& result) {
  std::string tail = ShortTail(result.log_tail());
  if (result.server().log_tail().empty()) return tail;
  return absl::StrCat(tail, tail.empty() ? "" : "\n", "The server's log:\n",
                      ShortTail(result.server().log_tail()));
}

absl::StatusOr<v1::Stage> StageOf(const Assignment& assignment, const Store& store,
                                  std::vector<v1::Step> steps) {
  v1::Stage stage;
  *stage.mutable_lease() = assignment.lease;
  stage.set_number(assignment.attempt.stage());
  for (v1::Step& step : steps) *stage.add_steps() = std::move(step);
  RETURN_IF_ERROR(RevealSecrets(store, assignment.job.project(), stage));
  return stage;
}

v1::Launch LaunchOf(const Assignment& assignment, const v1::StepTag& tag,
                    const Interpretation& found) {
  const v1::Run& run = assignment.run;
  v1::Launch launch;
  launch.set_revision(run.request().arms(static_cast<int>(tag.arm())).revision().id());
  launch.set_machine_id(assignment.job.machine_id());
  launch.set_configuration(model::ConfigurationOf(run, assignment.job, tag.arm()));
  *launch.mutable_facts() = FactsOf(run, assignment.job, tag.arm());
  launch.set_purpose(run.purpose());
  launch.set_run_id(run.id());
  launch.set_job_id(assignment.lease.job_id());
  launch.set_attempt(assignment.lease.attempt());
  launch.set_arm(tag.arm());
  const v1::Suite& suite = run.request().config().suites(static_cast<int>(tag.suite()));
  launch.set_suite(suite.name());
  launch.set_suite_commit(suite.repository().revision());
  launch.set_batch(tag.batch());
  launch.set_round(tag.round());
  launch.set_recheck(tag.recheck());
  launch.set_layout(tag.layout());
  model::SetOrigin(found.format, found.facts, launch);
  launch.set_failure(text::ValidUtf8(found.failure));
  if (!found.failure.empty() || HasPacer(run, assignment.job))
    *launch.mutable_listed() = tag.listed();
  if (tag.has_method()) *launch.mutable_method() = tag.method();
  return launch;
}

}  // namespace

absl::StatusOr<std::optional<Assignment>> Assignment::Load(const Store& store, uint64_t machine,
                                                           const v1::Lease& lease) {
  ASSIGN_OR_RETURN(const auto attempt, store.Find<v1::Attempt>(AttemptKey(lease)));
  ASSIGN_OR_RETURN(const uint64_t epoch, store.Counter(kEpoch));
  std::optional<Assignment> loaded;
  if (!attempt || attempt->machine_id() != machine || lease.epoch() != epoch) return loaded;
  loaded = {.lease = lease, .attempt = *attempt};
  ASSIGN_OR_RETURN(loaded->run, LoadRun(store, attempt->run_id()));
  ASSIGN_OR_RETURN(loaded->job,
                   store.Get<v1::Job>(Key(Table::kJob, attempt->run_id(), lease.job_id())));
  // The job may since have moved to another machine of its pool.
  loaded->job.set_machine_id(machine);
  *loaded->job.mutable_facts() = attempt->facts();
  loaded->job.set_paced(attempt->paced());
  return loaded;
}

absl::StatusOr<std::optional<Assignment>> Assignment::LoadForLoadMachine(const Store& store,
                                                                         uint64_t machine,
                                                                         const v1::Lease& lease) {
  ASSIGN_OR_RETURN(const auto attempt, store.Find<v1::Attempt>(AttemptKey(lease)));
  ASSIGN_OR_RETURN(auto served, Load(store, attempt ? attempt->machine_id() : 0, lease));
  if (served && !(served->IsCurrent() && served->job.load_machine_id() == machine)) served.reset();
  return served;
}

bool Assignment::IsCurrent() const {
  return job.state() == v1::STATE_RUNNING && job.attempt() == lease.attempt();
}

bool Assignment::Needs(const std::string& commit) const {
  return std::ranges::any_of(PreparingSteps(run, job), [&](const v1::Step& step) {
    return std::ranges::count(step.build().sources(), commit, &v1::Source::commit) > 0;
  });
}

absl::StatusOr<v1::Stage> Assignment::CurrentStage(const Store& store) const {
  if (attempt.stage() == 1) return StageOf(*this, store, PreparingSteps(run, job));
  ASSIGN_OR_RETURN(const auto extra_rounds, store.Find<v1::Stretch>(ExtraRoundsKey(lease)));
  ASSIGN_OR_RETURN(const auto plan, store.Find<v1::StagePlan>(PlanKey(lease)));
  ASSIGN_OR_RETURN(MeasuringStage measuring, plan ? MeasuringStageOf(*this, store, *plan)
                                                  : MeasuringStageOf(*this, store, extra_rounds));
  return StageOf(*this, store, std::move(measuring.steps));
}

absl::Status Assignment::ReadLaunches(
    LaunchStore& launches, uint64_t after,
    const std::function<void(const v1::Subject&)>& take_subject,
    const std::function<void(const v1::Launch&)>& take_part) const {
  v1::ReadLaunchesRequest request;
  request.set_project(job.project());
  request.set_run_id(run.id());
  for (const v1::Arm& arm : run.request().arms()) request.add_revisions(arm.revision().id());
  const auto take = [&](const v1::ReadLaunchesResponse& some) {
    std::ranges::for_each(some.subjects(), take_subject);
    for (const v1::Launch& launch : some.launches()) {
      if (launch.job_id() == job.id() && launch.machine_id() == job.machine_id()) take_part(launch);
    }
    return absl::OkStatus();
  };
  return launches.Read(request, take, after);
}

absl::StatusOr<std::optional<v1::Stretch>> Assignment::AskForExtraRounds(
    const model::ExtraRoundsRule& extra_rounds_rule, LaunchStore& launches) const {
  if (!extra_rounds_rule || !(run.adaptive() || run.request().recheck()))
    return std::optional<v1::Stretch>();
  v1::ReadLaunchesResponse own;
  RETURN_IF_ERROR(ReadLaunches(
      launches, 0, [&](const v1::Subject& subject) { *own.add_subjects() = subject; },
      [&](const v1::Launch& part) { *own.add_launches() = part; }));
  return extra_rounds_rule(run, job, std::move(own));
}

absl::StatusOr<std::vector<model::PacedSuite>> Assignment::PacedSuites(const Store& store) const {
  ASSIGN_OR_RETURN(const Listings listings, ListingsOf(run, lease, store));
  const std::set<std::string> failed(attempt.failed_groups().begin(),
                                     attempt.failed_groups().end());
  std::vector<model::PacedSuite> suites;
  for (const SuitePlan& plan : SuitePlans(run, job)) {
    ASSIGN_OR_RETURN(const ListingFacts facts, ListingFactsOf(run, lease, plan.index(), store));
    if (!IsBroken(plan, failed)) suites.push_back(PacedSuiteOf(plan, listings, facts));
  }
  return suites;
}

absl::StatusOr<std::optional<v1::Stage>> Assignment::Advance(const Store& store,
                                                             const NextWork& next_work,
                                                             Batch& batch) {
  ASSIGN_OR_RETURN(auto extra_rounds, store.Find<v1::Stretch>(ExtraRoundsKey(lease)));
  if (attempt.stage() == 1) RETURN_IF_ERROR(ContinueEarlierAttempts(*this, store, extra_rounds));
  attempt.set_stage(attempt.stage() + 1);
  attempt.set_first_slot(attempt.next_slot());
  const bool has_pacer = HasPacer(run, job);
  ASSIGN_OR_RETURN(MeasuringStage measuring, has_pacer
                                                 ? MeasuringStageOf(*this, store, next_work.plan)
                                                 : MeasuringStageOf(*this, store, extra_rounds));
  if (measuring.steps.empty() && next_work.extra_rounds) {
    extra_rounds = next_work.extra_rounds;
    ASSIGN_OR_RETURN(measuring, MeasuringStageOf(*this, store, extra_rounds));
  }
  if (has_pacer) batch.Put(PlanKey(lease), next_work.plan);
  if (extra_rounds) batch.Put(ExtraRoundsKey(lease), *extra_rounds);
  attempt.set_next_slot(measuring.next_slot);
  PlanLaunches(job, std::max(measuring.launches_left, next_work.launches_left), absl::Now());
  if (!measuring.steps.empty()) return StageOf(*this, store, std::move(measuring.steps));
  CompleteJob(job, absl::Now());
  NoteUnmatchedFilters(run, job);
  return std::optional<v1::Stage>();
}

absl::Status Assignment::Record(const Store& store, const v1::StepResult& result,
                                const Interpretation& found, std::string collected,
                                LaunchStore& launches, Batch& batch) {
  const v1::StepTag& tag = result.tag();
  const bool launched = tag.kind() == v1::StepTag::KIND_LAUNCH;
  // A suite is asked for its list even if it did not build, and then that is all that is wrong.
  if (launched || std::ranges::count(attempt.failed_groups(), GroupOf(tag)) == 0) {
    for (const std::string& hint : found.hints) AddHint(job, text::ValidUtf8(hint));
  }
  PutListings(lease, result, found, batch);
  if (!result.programs().empty()) {
    v1::Programs& programs = *job.add_programs();
    programs.set_suite(run.request().config().suites(static_cast<int>(tag.suite())).name());
    programs.set_arm(tag.arm());
    programs.set_digest(text::ValidUtf8(result.programs().substr(0, kProgramsDigestLength)));
  }
  if (result.identical()) {
    std::optional launch = LaunchOf(*this, tag, found);
    RETURN_IF_ERROR(MarkIdentical(*this, store, tag.suite(), launch));
    if (launch) job.set_has_results(true);
    return launch ? launches.Add(job.project(), *std::move(launch), {}, {}, batch)
                  : absl::OkStatus();
  }
  for (const archive::File& file : found.files) {
    const v1::RawFile record = NewRawFile(file.path, file.bytes);
    batch.Put(Key(Table::kRunFile, run.id(), record.path()), record);
  }
  if (!launched && found.failure.empty()) return absl::OkStatus();

  v1::Launch launch = LaunchOf(*this, tag, found);
  if (!found.measurements.empty()) job.set_has_results(true);
  launch.set_repeat(result.repeat());
  launch.set_wall_ns(result.usage().wall_ns());
  launch.set_cpu_ns(result.usage().cpu_ns());
  if (result.usage().has_waits()) launch.set_waits(found.waits.value_or(result.usage().waits()));
  if (result.has_conditions()) *launch.mutable_conditions() = result.conditions();
  if (launched && result.repeat() == 0) CountLaunch(job, absl::Now());
  if (!found.failure.empty() || !found.partial_failure.empty()) {
    const bool partial = found.failure.empty();
    v1::StepFailure failure;
    failure.set_suite(launch.suite());
    failure.set_arm(tag.arm());
    failure.set_message(partial ? text::ValidUtf8(found.partial_failure) : launch.failure());
    failure.set_log_tail(TailOf(result));
    // No step is of a partial failure's group, so it is told once and the batch goes on.
    NoteFailure(*this, partial ? absl::StrCat(GroupOf(tag), " on ", tag.arm()) : GroupOf(tag),
                failure);
  }
  if (result.slot_done() > attempt.slots_done()) {
    attempt.set_slots_done(result.slot_done());
    job.clear_faults();
  }
  std::vector<archive::File> raw;
  if (!collected.empty()) raw.push_back({.path = "output", .bytes = std::move(collected)});
  return launches.Add(run.request().config().project(), std::move(launch), found.measurements,
                      std::move(raw), batch);
}

void Assignment::Put(Batch& batch) const { batch.Put(AttemptKey(lease), attempt); }

}  // namespace perflab::controller
