#include "controller/scheduler/inspection.h"

#include "absl/strings/str_cat.h"
#include "common/results/inspection.h"

namespace perflab::controller {
namespace {

// Google Benchmark calls these around its timed loop, and other programs have no such functions.
constexpr const char* kLoopStart = "_ZN9benchmark5State16StartKeepRunningEv";
constexpr const char* kLoopEnd = "_ZN9benchmark5State17FinishKeepRunningEv";

std::vector<std::string> CountersWords() {
  return {"perf",
          "stat",
          "-x,",
          "-e",
          "instructions:u,task-clock",
          "-o",
          absl::StrCat("{files}/", results::kCountersFile),
          "--"};
}

std::vector<std::string> CallgrindWords() {
  return {"valgrind",
          "--quiet",
          "--tool=callgrind",
          "--trace-children=yes",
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

v1::Step Disassembled(v1::Step launch, const v1::Inspection::Symbol& symbol) {
  v1::Task& task = *launch.mutable_task();
  task.set_name("objdump");
  task.clear_command();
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
    step->mutable_tag()->set_kind(v1::StepTag::KIND_INSPECT);
    step->mutable_tag()->set_folder(results::ToolFolder(arm, tool));
    step->set_title("collecting " + step->tag().folder());
    steps.push_back(*std::move(step));
  };
  v1::Step launch = plan.LaunchStep(arm, 0, 0, listed);
  launch.mutable_task()->clear_collect_despite_exit();
  for (int at = 0; at < inspection.symbols_size(); ++at) {
    if (inspection.symbols(at).arm() == arm)
      add(absl::StrCat(results::kObjdumpTool, at), Disassembled(launch, inspection.symbols(at)));
  }
  if (!inspection.symbols().empty()) return steps;

  const v1::Suite& suite = plan.suite();
  if (facts.os() == "linux") {
    add(results::kCountersTool, Profiled(launch, CountersWords(), inspection));
    // Callgrind would spend hours on a virtual machine's start, and cannot name compiled methods.
    if (suite.format() != "benchmarkdotnet" && suite.format() != "jmh")
      add(results::kCallgrindTool, Profiled(launch, CallgrindWords(), inspection));
  }
  add(results::kTraceTool, plan.ToolStep(arm, "trace", suite.trace(), listed));
  add(results::kDisassembleTool, plan.ToolStep(arm, "disassemble", suite.disassemble(), listed));
  return steps;
}

}  // namespace perflab::controller
