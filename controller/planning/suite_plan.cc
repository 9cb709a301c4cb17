// A suite's commands: the steps that set it up, list its benchmarks and launch them.

#include "controller/planning/suite_plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/command/placeholders.h"
#include "common/protocol/emulation.h"
#include "common/protocol/time.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "config/validate.h"
#include "controller/planning/dotnet_driver.h"
#include "controller/planning/load_machines.h"
#include "controller/planning/profilers.h"
#include "controller/planning/shards.h"
#include "formats/harnesses/benchmarkdotnet.h"
#include "formats/profiles/counting_methods.h"
#include "model/inspection_files.h"
#include "model/round_schedule.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

constexpr absl::Duration kLaunchTimeout = absl::Minutes(30);
constexpr absl::Duration kBuildTimeout = absl::Hours(2);

const v1::Configuration& ConfigurationNamed(const v1::Run& run, const std::string& name) {
  const auto& all = run.request().config().configurations();
  const auto found = std::ranges::find(all, name, &v1::Configuration::name);
  return found == all.end() ? v1::Configuration::default_instance() : *found;
}

google::protobuf::Duration TimeoutOr(const google::protobuf::Duration& given,
                                     absl::Duration fallback) {
  return protocol::ToProto(protocol::DurationOr(given, fallback));
}

}  // namespace

const v1::Command* CommandForOs(const v1::OsCommand& command, const std::string& os) {
  auto found = command.by_os().find(os);
  if (found == command.by_os().end()) found = command.by_os().find(std::string(config::kAnyOs));
  return found == command.by_os().end() ? nullptr : &found->second;
}

SuitePlan::SuitePlan(const v1::Run& run, const v1::Job& job, uint32_t suite)
    : run_(run),
      job_(job),
      suite_(run.request().config().suites(static_cast<int>(suite))),
      index_(suite),
      format_(formats::FormatOfSuite(suite_.format(), RunCommandText())),
      filters_(run.request().filters().begin(), run.request().filters().end()) {
  if (!HasListCommand() && !IsTimedCommand() && !IsService() && !MeasuresBuild() &&
      (batch() > 0 || !filters_.empty())) {
    harness_ = formats::FindHarness(suite_.format(), RunCommandText());
  }
  const v1::Command* make = CommandFor(suite_.build());
  if (run.request().layouts() && make != nullptr && command::UsesPlaceholder(*make, "seed"))
    layouts_ = model::kLayoutCount;
  workspaces_.resize(size_t{layouts_} * run.request().arms_size());
}

const v1::Command* SuitePlan::CommandFor(const v1::OsCommand& by_os) const {
  return CommandForOs(by_os, job_.facts().os());
}

bool SuitePlan::HasDotNetDriver() const {
  return format_ == formats::kBenchmarkDotNet && dotnet::HasDriverFor(job_.facts().os());
}

std::string SuitePlan::RuntimeOf(uint32_t arm) const {
  if (format_ != formats::kBenchmarkDotNet) return "";
  const auto& configuration = ConfigurationNamed(run_, model::ConfigurationOf(run_, job_, arm));
  return configuration.runtime().empty() ? suite_.runtime() : configuration.runtime();
}

std::string SuitePlan::RunCommandText() const {
  return MeasuresBuild() ? "" : command::TextOf(*CommandFor(suite_.run()));
}

std::string SuitePlan::RunCommandWithVariables() const {
  std::set<std::string> variables;
  const auto add = [&](const auto& env) {
    for (const auto& [name, value] : env) variables.insert(absl::StrCat(name, "=", value, " "));
  };
  add(suite_.env());
  for (int arm = 0; arm < run_.request().arms_size(); ++arm)
    add(ConfigurationNamed(run_, model::ConfigurationOf(run_, job_, arm)).env());
  return absl::StrJoin(variables, "") + RunCommandText();
}

bool SuitePlan::HasListCommand() const { return CommandFor(suite_.list()) != nullptr; }

bool SuitePlan::IsTimedCommand() const { return suite_.format() == config::kCommandFormat; }

bool SuitePlan::CountsInstructions() const {
  return suite_.measure() == v1::MEASURE_INSTRUCTIONS && !run_.request().has_inspection();
}

bool SuitePlan::Wants(const std::string& listed) const {
  return text::PassesFilter(filters_, listed) ||
         (harness_ != nullptr && std::ranges::any_of(filters_, [&](const std::string& glob) {
            return harness_->matches_glob(glob, listed);
          }));
}

bool SuitePlan::IsInShard(const std::string& name) const { return BelongsToShard(job_, name); }

void SuitePlan::SetWords(v1::Task& task, const std::string& name,
                         std::span<const std::string> words) {
  (*task.mutable_values())[name].mutable_words()->Assign(words.begin(), words.end());
}

void SuitePlan::SetWord(v1::Task& task, const std::string& name, const std::string& word) {
  SetWords(task, name, {&word, 1});
}

v1::Task SuitePlan::NewTask(uint32_t arm, const std::string& name, const v1::Command& command,
                            const formats::Invocation& invocation) const {
  const v1::Revision& revision = run_.request().arms(static_cast<int>(arm)).revision();
  const auto& configuration = ConfigurationNamed(run_, model::ConfigurationOf(run_, job_, arm));
  v1::Task task;
  task.set_name(name);
  task.set_directory(kCommandFolder);
  *task.mutable_timeout() = TimeoutOr(suite_.build_timeout(), kBuildTimeout);
  *task.mutable_command() = command;
  if (!invocation.arguments.empty() && !command::UsesPlaceholder(command, "args")) {
    if (command.arguments().empty()) {
      task.mutable_command()->set_shell(
          absl::StrCat(absl::StripTrailingAsciiWhitespace(command.shell()), " {args}"));
    } else {
      task.mutable_command()->add_arguments("{args}");
    }
  }

  auto& env = *task.mutable_env() = suite_.env();
  for (const auto& [key, value] : configuration.env()) env[key] = value;
  for (const auto& [key, value] : invocation.environment) env[key] = value;
  for (const auto& [key, value] : configuration.vars()) SetWord(task, key, value);
  SetWord(task, "revision", revision.tagged() ? revision.name() : revision.id());
  SetWord(task, "configuration", configuration.name());
  SetWord(task, "os", job_.facts().os());
  SetWord(task, "arch", FactsOf(run_, job_, arm).arch());
  SetWords(task, "args", invocation.arguments);
  if (command::UsesPlaceholder(command, "filter")) {
    SetWords(task, "filter", filters_.empty() ? std::vector<std::string>{"*"} : filters_);
  }
  (*task.mutable_folders())["product"] = suite_.has_repository() ? kProductFolder : kCommandFolder;
  return task;
}

v1::Step SuitePlan::NewStep(v1::StepTag::Kind kind, uint32_t arm, const std::string& what,
                            uint32_t seed) const {
  v1::Step step;
  step.mutable_tag()->set_kind(kind);
  step.mutable_tag()->set_suite(index_);
  step.mutable_tag()->set_arm(arm);
  step.set_title(
      absl::StrCat(what, " at ", model::ShortName(run_.request().arms(static_cast<int>(arm)))));
  if (layouts_ > 1) {
    step.mutable_tag()->set_layout(seed + 1);
    absl::StrAppend(step.mutable_title(), " with seed ", seed);
  }
  step.set_workspace(WorkspaceOf(arm, seed));
  step.set_group(GroupOf(step.tag()));
  return step;
}

v1::Step SuitePlan::DriverStep(uint32_t arm, uint32_t seed, const std::string& what,
                               const std::string& verb,
                               const formats::Invocation& invocation) const {
  v1::Step step = NewStep(v1::StepTag::KIND_SETUP, arm, what, seed);
  *step.mutable_task() = NewTask(arm, what, *CommandFor(suite_.run()), invocation);
  dotnet::RunUnderDriver(*step.mutable_task(), RuntimeOf(arm), {verb});
  return step;
}

v1::Step SuitePlan::ListStep(uint32_t arm) const {
  v1::Step list = NewStep(v1::StepTag::KIND_LIST, arm, "listing " + suite_.name());
  v1::Task& task = *list.mutable_task();
  if (harness_ == nullptr) {
    task = NewTask(arm, "list", *CommandFor(suite_.list()));
  } else {
    task = NewTask(arm, "list", *CommandFor(suite_.run()), harness_->list(RunCommandText()));
    if (HasDotNetDriver()) dotnet::RunUnderDriver(task, RuntimeOf(arm), {"list"});
    // If the harness will not list, the suite can still be launched whole.
    list.clear_group();
    task.set_collect_despite_exit(true);
  }
  task.set_collect(v1::Task::COLLECT_STDOUT);
  *task.mutable_timeout() = TimeoutOr(suite_.timeout(), kLaunchTimeout);
  return list;
}

std::vector<v1::Step> SuitePlan::ReadySteps(uint32_t arm) const {
  std::vector<v1::Step> steps;
  for (uint32_t seed = 0; seed < layouts_; ++seed) {
    if (const v1::Command* setup = CommandFor(suite_.setup())) {
      steps.push_back(NewStep(v1::StepTag::KIND_SETUP, arm, "setting up " + suite_.name(), seed));
      *steps.back().mutable_task() = NewTask(arm, "setup", *setup);
    }
    if (!HasDotNetDriver()) continue;
    steps.push_back(DriverStep(arm, seed, "preparing .NET", "prepare", {}));
    // With a `list` command, `run` cannot do without a benchmark's name.
    if (HasListCommand()) continue;
    steps.push_back(DriverStep(arm, seed, "building the generated project", "prebuild",
                               {dotnet::PrebuildArguments(RunCommandText(), filters_)}));
  }
  if (HasListCommand() || harness_ != nullptr) steps.push_back(ListStep(arm));
  return steps;
}

v1::Step SuitePlan::LaunchStep(uint32_t arm, uint32_t batch, uint32_t round,
                               std::span<const std::string> listed,
                               std::span<const std::string> more_arguments) const {
  std::string what = listed.empty() ? suite_.name() : text::Printable(listed.front());
  if (listed.size() > 1) absl::StrAppend(&what, " and ", listed.size() - 1, " more");
  const std::string total =
      run_.adaptive() || round >= run_.rounds() ? "" : absl::StrCat(" of ", run_.rounds());
  v1::Step step = NewStep(v1::StepTag::KIND_LAUNCH, arm,
                          absl::StrCat("round ", round + 1, total, ": ", what), round % layouts_);
  step.mutable_tag()->set_batch(batch);
  step.mutable_tag()->set_round(round);
  step.mutable_tag()->mutable_listed()->Assign(listed.begin(), listed.end());
  step.set_group(GroupOf(step.tag()));
  if (MeasuresBuild()) {
    MeasureBuild(step, round % layouts_);
    return step;
  }
  *step.mutable_task() = LaunchTask(arm, listed, more_arguments);
  if (IsService()) AddService(step);
  step.set_tolerates_load(CountsInstructions() &&
                          profiles::CountingMethodOf(format_) != profiles::CountingMethod::kRate);
  return step;
}

v1::Task SuitePlan::LaunchTask(uint32_t arm, std::span<const std::string> listed,
                               std::span<const std::string> more_arguments) const {
  const v1::Command& run = *CommandFor(suite_.run());
  formats::Invocation invocation;
  if (harness_ != nullptr && !listed.empty()) {
    invocation = harness_->select(RunCommandText(), listed);
  } else if (format_ == formats::kBenchmarkDotNet && !HasDotNetDriver() && !HasListCommand()) {
    invocation.arguments = dotnet::WholeSuiteArguments(RunCommandText());
  }
  std::ranges::copy(more_arguments, std::back_inserter(invocation.arguments));
  v1::Task task = NewTask(arm, "run", run, invocation);
  if (HasListCommand()) SetWords(task, "benchmark", listed);
  *task.mutable_timeout() = TimeoutOr(suite_.timeout(), kLaunchTimeout);
  const bool names_output = command::UsesPlaceholder(run, "output") ||
                            std::ranges::any_of(task.env(), [](const auto& entry) {
                              return absl::StrContains(entry.second, "{output}");
                            });
  if (!IsTimedCommand()) {
    task.set_collect(names_output ? v1::Task::COLLECT_OUTPUT : v1::Task::COLLECT_STDOUT);
    task.set_collect_despite_exit(true);
  }
  if (HasDotNetDriver()) dotnet::RunUnderDriver(task, RuntimeOf(arm), {"launch"});
  if (CountsInstructions()) {
    RunUnderProfiler(model::kCountTool, format_, "", task);
    // Only its files say which tool is missing.
    task.set_collect_despite_exit(true);
  }
  return task;
}

std::optional<v1::Step> SuitePlan::ToolStep(uint32_t arm, const std::string& name,
                                            const v1::OsCommand& by_os,
                                            std::span<const std::string> listed) const {
  const v1::Command* command = CommandFor(by_os);
  if (command == nullptr) return std::nullopt;
  v1::Step step = NewStep(v1::StepTag::KIND_INSPECT, arm, name);
  v1::Task& task = *step.mutable_task() = NewTask(arm, name, *command);
  SetWord(task, "benchmark", listed.empty() ? InspectedBenchmark() : listed.front());
  *task.mutable_timeout() = TimeoutOr(suite_.timeout(), kLaunchTimeout);
  task.set_collect(command::UsesPlaceholder(*command, "output") ? v1::Task::COLLECT_OUTPUT
                                                                : v1::Task::COLLECT_STDOUT);
  return step;
}

std::vector<SuitePlan> SuitePlans(const v1::Run& run, const v1::Job& job) {
  std::vector<SuitePlan> plans;
  const auto& suites = run.request().config().suites();
  for (int index = 0; index < suites.size(); ++index) {
    const v1::Suite& suite = suites[index];
    const auto has = [&](const v1::OsCommand& command) {
      return command.by_os().empty() || CommandForOs(command, job.facts().os()) != nullptr;
    };
    if (has(suite.run().by_os().empty() ? suite.build() : suite.run()) && has(suite.server()) &&
        (!job.load_pool().empty() || !GoesWithLoadMachine(run.request().config(), suite)))
      plans.emplace_back(run, job, index);
  }
  return plans;
}

std::string GroupOf(const v1::StepTag& tag) {
  if (tag.kind() != v1::StepTag::KIND_LAUNCH) return absl::StrCat(tag.suite());
  return absl::StrCat(tag.suite(), "/", tag.batch());
}

v1::Facts FactsOf(const v1::Run& run, const v1::Job& job, uint32_t arm) {
  v1::Facts facts = job.facts();
  const auto& configuration = ConfigurationNamed(run, model::ConfigurationOf(run, job, arm));
  if (!configuration.arch().empty()) facts.set_arch(configuration.arch());
  protocol::MarkIfArchIsEmulated(facts);
  return facts;
}

void SetFacts(const v1::Run& run, const v1::Facts& machine, v1::Job& job) {
  *job.mutable_facts() = machine;
  if (!job.configuration().empty()) *job.mutable_facts() = FactsOf(run, job, 0);
}

}  // namespace perflab::controller
