#include "controller/scheduler/inspection.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/results/inspection.h"
#include "controller/scheduler/dotnet.h"

namespace perflab::controller {
namespace {

// Google Benchmark calls these around its timed loop, and other programs have no such functions.
constexpr const char* kLoopStart = "_ZN9benchmark5State16StartKeepRunningEv";
constexpr const char* kLoopEnd = "_ZN9benchmark5State17FinishKeepRunningEv";

std::vector<std::string> CountersWords() {
  return {"perf", "stat",
          // A comma is the decimal mark of many locales.
          "-x;", "-e", "instructions:u,task-clock", "-o",
          absl::StrCat("{files}/", results::kCountersFile), "--"};
}

std::vector<std::string> CallgrindWords() {
  return {"valgrind",
          "--quiet",
          "--tool=callgrind",
          "--trace-children=yes",
          "--trace-children-skip=*/java,*/dotnet",
          "--demangle=no",
          "--separate-recs=1",
          "--compress-strings=no",
          absl::StrCat("--zero-before=", kLoopStart),
          absl::StrCat("--dump-before=", kLoopEnd),
          absl::StrCat("--callgrind-out-file={files}/", results::kCallgrindFiles, "%p"),
          "--"};
}

v1::Step Profiled(v1::Step launch, const std::vector<std::string>& profiler,
                  const v1::Inspection& inspection) {
  v1::Task& task = *launch.mutable_task();
  task.set_name(profiler.front());
  for (const char* word : {"/bin/sh", "-c", R"(exec "$@" >"$0")", "{files}/stdout"})
    task.add_wrapper(word);
  task.mutable_wrapper()->Add(profiler.begin(), profiler.end());
  task.set_collect(v1::Task::COLLECT_FILES);
  if (inspection.has_timeout()) *task.mutable_timeout() = inspection.timeout();
  return launch;
}

v1::Step UnderCallgrind(v1::Step launch, const v1::Inspection& inspection) {
  // Callgrind loses track of Go's stacks when a signal preempts a goroutine.
  std::string& go = (*launch.mutable_task()->mutable_env())["GODEBUG"];
  absl::StrAppend(&go, go.empty() ? "" : ",", "asyncpreemptoff=1");
  return Profiled(std::move(launch), CallgrindWords(), inspection);
}

// `words` are a command of the .NET driver.
v1::Step UnderDotNetDriver(const SuitePlan& plan, const v1::Inspection& inspection, uint32_t arm,
                           std::span<const std::string> listed,
                           const std::vector<std::string>& words) {
  v1::Step launch =
      plan.LaunchStep(arm, 0, 0, listed, dotnet::MemoryArguments(plan.RunCommandText()));
  v1::Task& task = *launch.mutable_task();
  task.set_name("the launch");
  dotnet::Drive(task, plan.RuntimeOf(arm), words);
  task.set_collect(v1::Task::COLLECT_FILES);
  if (inspection.has_timeout()) *task.mutable_timeout() = inspection.timeout();
  return launch;
}

v1::Step Disassembled(v1::Step launch, const v1::Inspection::Symbol& symbol) {
  v1::Task& task = *launch.mutable_task();
  task.set_name("objdump");
  task.clear_command();
  task.clear_wrapper();
  for (const std::string& word : std::vector<std::string>{
           "objdump", "--no-show-raw-insn", "--disassemble=" + symbol.name(), "--", symbol.file()})
    task.mutable_command()->add_arguments(word);
  task.set_collect(v1::Task::COLLECT_STDOUT);
  return launch;
}

}  // namespace

std::vector<v1::Step> InspectionSteps(const SuitePlan& plan, const v1::Inspection& inspection,
                                      const v1::Facts& facts, uint32_t arm,
                                      std::span<const std::string> listed) {
  std::vector<v1::Step> steps;
  const auto add = [&](absl::string_view tool, std::optional<v1::Step> step) {
    if (!step) return;
    step->clear_group();
    step->mutable_task()->clear_collect_despite_exit();
    step->mutable_tag()->set_kind(v1::StepTag::KIND_INSPECT);
    step->mutable_tag()->set_folder(results::ToolFolder(arm, tool));
    step->set_title("collecting " + step->tag().folder());
    steps.push_back(*std::move(step));
  };
  const v1::Step launch = plan.LaunchStep(arm, 0, 0, listed);
  std::vector<std::string> methods;
  for (int at = 0; at < inspection.symbols_size(); ++at) {
    const v1::Inspection::Symbol& symbol = inspection.symbols(at);
    if (symbol.arm() != arm) continue;
    if (symbol.file().empty() && plan.HasDotNetDriver()) {
      methods.push_back(symbol.name());
    } else {
      add(absl::StrCat(results::kObjdumpTool, at), Disassembled(launch, symbol));
    }
  }
  if (!methods.empty()) {
    add(results::kJitTool, UnderDotNetDriver(plan, inspection, arm, listed,
                                             {"jit", "{files}", plan.InspectedBenchmark(),
                                              absl::StrJoin(methods, " ")}));
  }
  if (!inspection.symbols().empty()) return steps;

  const v1::Suite& suite = plan.suite();
  if (plan.HasDotNetDriver()) {
    add(results::kEventPipeTool,
        UnderDotNetDriver(plan, inspection, arm, listed, {"profile", "{files}"}));
  } else if (facts.os() == "linux") {
    add(results::kCountersTool, Profiled(launch, CountersWords(), inspection));
    if (!results::RunsOnJit(plan.format()))
      add(results::kCallgrindTool, UnderCallgrind(launch, inspection));
  }
  add(results::kTraceTool, plan.ToolStep(arm, "trace", suite.trace(), listed));
  add(results::kDisassembleTool, plan.ToolStep(arm, "disassemble", suite.disassemble(), listed));
  return steps;
}

}  // namespace perflab::controller
