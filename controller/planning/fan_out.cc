#include "controller/planning/fan_out.h"

#include <algorithm>
#include <map>

#include <set>
#include "absl/strings/str_join.h"
#include "common/protocol/time.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"
#include "config/machine_selector.h"
#include "config/settings.h"
#include "config/split_suites.h"
#include "config/validate.h"
#include "controller/planning/load_machines.h"
#include "controller/planning/machine_requirements.h"
#include "controller/planning/stages.h"
#include "controller/planning/suite_plan.h"
#include "controller/scheduler/scheduler.h"
#include "model/display_text.h"
#include "model/round_schedule.h"

namespace perflab::controller {
namespace {

constexpr int kMostArms = 16;
constexpr int kMostFilters = 1000;
constexpr uint32_t kMostRounds = 10'000;
constexpr size_t kMostJobs = 5000;
constexpr size_t kLargestPool = 200;
constexpr size_t kLargestRequest = size_t{512} << 10U;
// Under gRPC's limit on a message.
constexpr size_t kLargestFirstStage = size_t{3} << 20U;
constexpr size_t kMachinesInError = 8;
constexpr int kMostSymbols = 32;
// The fewest launches that an unpaired comparison can later rest on.
constexpr uint32_t kRoutineRounds = 5;

constexpr absl::Duration kDefaultQueueTimeout = absl::Hours(24);

// Drops from `all` those that are not `wanted`, unless none is.
template <typename Named>
absl::Status KeepOnly(absl::string_view what, const std::vector<std::string>& wanted,
                      google::protobuf::RepeatedPtrField<Named>& all) {
  std::vector<std::string> known;
  std::ranges::transform(all, std::back_inserter(known), &Named::name);
  for (const std::string& name : wanted) {
    if (std::ranges::count(known, name) > 0) continue;
    return NotFound("unknown ", what, " ", text::Quoted(name), "; ", text::Suggest(name, known));
  }
  const auto unwanted = [&](const Named& one) {
    return !wanted.empty() && std::ranges::count(wanted, one.name()) == 0;
  };
  all.erase(std::remove_if(all.begin(), all.end(), unwanted), all.end());
  return absl::OkStatus();
}

// A suite's name also chooses the parts that were split from it.
absl::Status ChooseSuites(v1::RunRequest& request) {
  v1::ProjectConfig& project = *request.mutable_config();
  config::SplitSuites(project);
  RETURN_IF_ERROR(config::CheckProject(project));
  std::vector<std::string> wanted(request.suites().begin(), request.suites().end());
  for (const v1::Suite& suite : project.suites()) {
    if (std::ranges::count(request.suites(), suite.part_of()) > 0) wanted.push_back(suite.name());
  }
  return KeepOnly("suite", wanted, *project.mutable_suites());
}

// True if a suite counts instructions. Servers and builds are measured as they always are.
absl::StatusOr<bool> ChooseMeasures(v1::RunRequest& request) {
  bool counts = false;
  for (v1::Suite& suite : *request.mutable_config()->mutable_suites()) {
    if (request.measure() != v1::MEASURE_UNSPECIFIED && config::HasRun(suite) &&
        !config::HasServer(suite))
      suite.set_measure(request.measure());
    counts = counts || suite.measure() == v1::MEASURE_INSTRUCTIONS;
  }
  if (counts || request.measure() != v1::MEASURE_INSTRUCTIONS) return counts;
  return BadInput("the instructions of a server or a build cannot be counted; leave out --measure");
}

bool ArmsHaveConfigurations(const v1::RunRequest& request) {
  return !request.arms(0).configuration().empty();
}

absl::Status CheckSizes(const v1::RunRequest& request) {
  if (request.arms().empty() || request.arms_size() > kMostArms) {
    return BadInput("a run measures from 1 to ", kMostArms, " revisions or configurations");
  }
  if (request.rounds() > kMostRounds) return BadInput("a run has at most ", kMostRounds, " rounds");
  if (request.filters_size() > kMostFilters || request.ByteSizeLong() > kLargestRequest) {
    return BadInput("a run may have at most ", kMostFilters, " filters and 512 KiB of text");
  }
  if (!v1::Priority_IsValid(request.priority()) || !v1::Spread_IsValid(request.spread()) ||
      !v1::Measure_IsValid(request.measure())) {
    return BadInput("this controller does not know that priority, spread or measure; upgrade it");
  }
  return request.request_id().empty() ? absl::OkStatus()
                                      : config::CheckName("request", request.request_id());
}

absl::Status CheckCriteria(const v1::Criteria& criteria) {
  v1::Rule own = config::DefaultRule();
  if (criteria.has_threshold()) *own.mutable_threshold() = criteria.threshold();
  if (criteria.has_noise()) *own.mutable_noise() = criteria.noise();
  for (const v1::Rule& rule : criteria.rules()) RETURN_IF_ERROR(config::CheckRule(rule));
  return config::CheckRule(own);
}

absl::Status CheckInspection(const v1::RunRequest& request) {
  const bool valid = request.arms_size() == 2 && request.platforms_size() == 1 &&
                     !request.filters().empty() && !request.recheck() &&
                     request.inspection().symbols_size() <= kMostSymbols;
  if (valid || !request.has_inspection()) return absl::OkStatus();
  return BadInput("an inspection takes two arms, one platform, a filter, no recheck, and at most ",
                  kMostSymbols, " symbols");
}

bool IsPlacedOn(const v1::RunRequest& request, const std::string& machine,
                const std::string& configuration) {
  return request.platforms().empty() ||
         std::ranges::any_of(request.platforms(), [&](const v1::Placement& one) {
           return one.machine() == machine && one.configuration() == configuration;
         });
}

absl::Status NoMachineError(const v1::RunRequest& request, std::span<const v1::Machine> machines) {
  std::vector<std::string> described;
  for (const v1::Machine& machine : machines) {
    if (!machine.enrolled() || described.size() == kMachinesInError) continue;
    described.push_back(absl::StrCat(machine.name(), " (os=", machine.facts().os(),
                                     ",arch=", machine.facts().arch(), ")"));
  }
  if (described.empty()) {
    return NotFound(
        "no machine has joined this lab; `perflab token create --role join` gives the command ",
        "for that, or use `perflab run --local`");
  }
  std::vector<std::string> conditions;
  if (!request.selector().empty())
    conditions.push_back("the selector " + text::Quoted(request.selector()));
  for (const v1::Configuration& configuration : request.config().configurations()) {
    if (configuration.on().empty()) continue;
    conditions.push_back(absl::StrCat("on = ", text::Quoted(configuration.on()),
                                      " of configuration ", configuration.name()));
  }
  if (!request.platforms().empty())
    conditions.push_back("the name " + text::Quoted(request.platforms(0).machine()));
  return NotFound("no machine matches ", absl::StrJoin(conditions, " and "), "; the lab has ",
                  absl::StrJoin(described, ", "), "; `perflab machines` lists them all");
}

v1::Priority PriorityOf(const v1::Run& run) {
  if (run.request().priority() != v1::PRIORITY_UNSPECIFIED) return run.request().priority();
  return run.purpose() == v1::PURPOSE_ROUTINE ? v1::PRIORITY_ROUTINE : v1::PRIORITY_INTERACTIVE;
}

// Empty if the job can be queued.
std::string WhySkipped(const v1::Run& run, const v1::Job& job, const v1::Machine& machine) {
  if (!AcceptsJobsFrom(machine.standing(), run.submitter()))
    return absl::StrCat(machine.name(), " is ", model::StandingText(machine.standing()));
  if (machine.transient() && machine.state() == v1::Machine::STATE_OFFLINE)
    return absl::StrCat(machine.name(), " left when it had no work");
  if (std::string why = WhyUnableToRun(run, job, machine); !why.empty()) return why;
  if (SuitePlans(run, job).empty())
    return absl::StrCat("no suite has a \"run\" command for ", machine.facts().os());
  return "";
}

v1::Job NewJob(const v1::Run& run, const v1::Machine& machine, const std::string& configuration,
               std::span<const uint64_t> load_pool) {
  v1::Job job;
  job.mutable_load_pool()->Assign(load_pool.begin(), load_pool.end());
  job.set_machine_id(machine.id());
  job.set_machine(machine.name());
  job.set_configuration(configuration);
  SetFacts(run, machine.facts(), job);
  job.set_project(run.request().config().project());
  job.set_submitter(run.submitter());
  job.set_spread(run.request().spread());
  job.set_priority(PriorityOf(run));
  *job.mutable_queue_timeout() = run.request().has_queue_timeout()
                                     ? run.request().queue_timeout()
                                     : protocol::ToProto(kDefaultQueueTimeout);
  const std::string why_skipped = WhySkipped(run, job, machine);
  job.set_state(why_skipped.empty() ? v1::STATE_QUEUED : v1::STATE_SKIPPED);
  job.set_message(why_skipped);
  if (std::ranges::all_of(SuitePlans(run, job),
                          [](const SuitePlan& plan) { return plan.suite().load_on().empty(); }))
    job.clear_load_pool();
  return job;
}

// Turns one configuration's jobs, one for each machine, into those of a pool.
void MakePool(const v1::Run& run, const std::set<uint64_t>& offline, std::vector<v1::Job>& jobs) {
  const auto drop_unless_all = [&](const auto& unfit) {
    if (!std::ranges::all_of(jobs, unfit)) std::erase_if(jobs, unfit);
  };
  drop_unless_all([](const v1::Job& job) { return job.state() != v1::STATE_QUEUED; });
  // One that only makes load would leave out the suites that need it.
  drop_unless_all([](const v1::Job& job) { return job.load_pool().empty(); });
  // A routine shard waits for its machine, or its benchmarks' histories would move.
  if (run.request().spread() == v1::SPREAD_SHARD && run.purpose() != v1::PURPOSE_ROUTINE) {
    drop_unless_all([&](const v1::Job& job) { return offline.contains(job.machine_id()); });
  }
  if (jobs.empty() || jobs.front().state() != v1::STATE_QUEUED) return;
  for (v1::Job& job : jobs) {
    for (const v1::Job& member : jobs) job.add_pool(member.machine_id());
  }
  if (run.request().spread() == v1::SPREAD_SHARD) return;
  // Where all are load machines, each has left itself out.
  std::set<uint64_t> load_pool;
  for (const v1::Job& job : jobs) load_pool.insert(job.load_pool().begin(), job.load_pool().end());
  jobs.resize(1);
  jobs.front().mutable_load_pool()->Assign(load_pool.begin(), load_pool.end());
  jobs.front().clear_machine_id();
  jobs.front().clear_facts();
  jobs.front().set_machine(absl::StrCat("any of ", jobs.front().pool_size()));
}

absl::Status CheckFirstStage(const v1::Run& run, const v1::Job& job) {
  size_t bytes = 0;
  for (const v1::Step& step : PreparingSteps(run, job)) bytes += step.ByteSizeLong();
  if (bytes <= kLargestFirstStage) return absl::OkStatus();
  return BadInput("this run's build commands take over 3 MiB; choose fewer suites with --suite");
}

}  // namespace

absl::StatusOr<v1::Run> AcceptRequest(v1::RunRequest request) {
  if (request.has_pull_request()) {
    // Their revisions are filled in once the pull request has been fetched.
    request.clear_arms();
    request.add_arms();
    request.add_arms();
  }
  RETURN_IF_ERROR(CheckSizes(request));
  RETURN_IF_ERROR(CheckCriteria(request.criteria()));
  RETURN_IF_ERROR(CheckInspection(request));
  RETURN_IF_ERROR(config::CheckProject(request.config()));
  RETURN_IF_ERROR(config::RequireSuite(request.config()));
  v1::ProjectConfig& project = *request.mutable_config();
  project.clear_settings();
  if (project.configurations().empty()) {
    project.add_configurations()->set_name(std::string(config::kDefaultConfiguration));
  }
  std::vector<std::string> configurations(request.configurations().begin(),
                                          request.configurations().end());
  for (const v1::Arm& arm : request.arms()) {
    if (arm.configuration().empty() == ArmsHaveConfigurations(request) ||
        (ArmsHaveConfigurations(request) && !request.configurations().empty())) {
      return BadInput("to compare configurations, give --base-configuration and ",
                      "--diff-configuration, and no --configuration");
    }
    if (!arm.configuration().empty()) configurations.push_back(arm.configuration());
  }
  RETURN_IF_ERROR(KeepOnly("configuration", configurations, *project.mutable_configurations()));
  RETURN_IF_ERROR(ChooseSuites(request));
  v1::Run run;
  ASSIGN_OR_RETURN(const bool counts, ChooseMeasures(request));
  run.set_counts_instructions(counts);
  run.set_knows_suite_parts(true);
  run.set_adaptive(request.rounds() == 0 && request.arms_size() > 1 && !request.has_inspection());
  const uint32_t default_rounds = run.adaptive() ? model::kRoundSchedule.front() : kRoutineRounds;
  run.set_rounds(request.rounds() > 0 ? request.rounds() : default_rounds);
  *run.mutable_request() = std::move(request);
  return run;
}

v1::Purpose PurposeOf(const v1::RunRequest& request) {
  const bool routine = request.arms_size() == 1 &&
                       request.arms(0).revision().kind() != v1::Revision::KIND_WORKING_TREE;
  return routine ? v1::PURPOSE_ROUTINE : v1::PURPOSE_COMPARISON;
}

absl::StatusOr<std::vector<v1::Job>> FanOut(const v1::Run& run,
                                            std::span<const v1::Machine> machines,
                                            uint64_t only_machine) {
  const v1::RunRequest& request = run.request();
  // By the job's configuration, what a machine must match. Arms that bring their own share one job.
  std::map<std::string, std::string> conditions;
  for (const v1::Configuration& configuration : request.config().configurations()) {
    absl::StrAppend(&conditions[ArmsHaveConfigurations(request) ? "" : configuration.name()], ",",
                    configuration.on());
  }
  ASSIGN_OR_RETURN(const config::MachineSelector selected,
                   config::MachineSelector::Parse(request.selector()));
  ASSIGN_OR_RETURN(const std::vector<uint64_t> load_machines, LoadMachinesOf(run, machines));
  const bool all_need_load = std::ranges::all_of(request.config().suites(), [&](const auto& suite) {
    return GoesWithLoadMachine(request.config(), suite);
  });
  std::vector<v1::Job> jobs;
  for (const auto& [configuration, condition] : conditions) {
    ASSIGN_OR_RETURN(const config::MachineSelector able, config::MachineSelector::Parse(condition));
    std::vector<v1::Job> own;
    std::set<uint64_t> offline;
    std::vector<const v1::Machine*> matching;
    for (const v1::Machine& machine : machines) {
      if (machine.enrolled() && selected.Matches(machine) && able.Matches(machine) &&
          IsPlacedOn(request, machine.name(), configuration))
        matching.push_back(&machine);
    }
    // An investigation's platforms are those on which its benchmarks ran.
    if (request.platforms().empty()) RETURN_IF_ERROR(RequireServerMachine(matching, load_machines));
    for (const v1::Machine* machine : matching) {
      if (only_machine != 0 && machine->id() != only_machine) continue;
      const std::vector<uint64_t> load_pool = LoadPoolOf(*machine, matching, load_machines);
      if (load_pool.empty() && all_need_load) continue;
      if (machine->state() == v1::Machine::STATE_OFFLINE) offline.insert(machine->id());
      own.push_back(NewJob(run, *machine, configuration, load_pool));
      RETURN_IF_ERROR(CheckFirstStage(run, own.back()));
    }
    const bool pooled = request.spread() != v1::SPREAD_EVERY;
    if (jobs.size() + own.size() > kMostJobs || (pooled && own.size() > kLargestPool)) {
      return BadInput("a run may have at most ", kMostJobs, " jobs, and a pool ", kLargestPool,
                      " machines; narrow it with --on");
    }
    if (pooled) MakePool(run, offline, own);
    std::ranges::move(own, std::back_inserter(jobs));
  }
  if (jobs.empty()) return NoMachineError(request, machines);
  if (std::ranges::count(jobs, v1::STATE_QUEUED, &v1::Job::state) == 0) {
    return BadInput("no matching machine can take this run: ", jobs.front().message());
  }
  std::ranges::stable_sort(jobs, std::less<>(), &v1::Job::machine);
  return jobs;
}

}  // namespace perflab::controller
