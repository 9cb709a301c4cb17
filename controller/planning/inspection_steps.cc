#include "controller/planning/inspection_steps.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "controller/planning/dotnet_driver.h"
#include "controller/planning/profilers.h"
#include "formats/profiles/counting_methods.h"
#include "model/inspection_files.h"
#include "model/measuring_method.h"

namespace perflab::controller {
namespace {

// A sampling profiler needs about a thousand samples.
constexpr absl::Duration kSampledLength = absl::Seconds(1);

v1::Step ProfilingStep(const SuitePlan& plan, const v1::Inspection& inspection,
                       absl::string_view tool, v1::Step launch) {
  v1::Task& task = *launch.mutable_task();
  task.set_name(std::string(tool));
  if (tool == model::kPythonTool) {
    AddPytestPlugin(task);
    (*task.mutable_env())["PERFLAB_PROFILE"] = "{output}";
    (*task.mutable_env())["PERFLAB_BENCHMARK"] = plan.InspectedBenchmark();
    task.set_collect(v1::Task::COLLECT_FILES);
  } else {
    RunUnderProfiler(tool, plan.format(), plan.InspectedBenchmark(), task);
  }
  if (inspection.has_timeout()) *task.mutable_timeout() = inspection.timeout();
  const bool counts = tool == model::kCallgrindTool || tool == model::kCountersTool;
  *launch.mutable_tag()->mutable_method() =
      model::MethodOf(counts ? CountingLength(plan.format()) : kSampledLength);
  return launch;
}

std::vector<absl::string_view> ToolsFor(absl::string_view format, const std::string& os) {
  std::vector<absl::string_view> tools;
  if (format == "pytest-benchmark") tools = {model::kPythonTool};
  if (os == "windows") return tools;
  if (format == "go") tools = {model::kPprofTool};
  if (format == "jmh") tools = {model::kJfrTool};
  if (os != "linux") return tools;
  // Callgrind would spend hours on a virtual machine's start, and cannot name compiled methods.
  if (profiles::CountingMethodOf(format) != profiles::CountingMethod::kRate)
    tools.push_back(model::kCallgrindTool);
  tools.push_back(model::kCountersTool);
  return tools;
}

// JMH lists a benchmark once for all its parameters: "a.B.c(size=1, text=x)".
std::vector<std::string> JmhParameters(absl::string_view benchmark) {
  std::vector<std::string> arguments;
  const size_t open = benchmark.find('(');
  if (open == absl::string_view::npos) return arguments;
  for (const absl::string_view pair :
       absl::StrSplit(benchmark.substr(open + 1, benchmark.rfind(')') - open - 1), ", ")) {
    // A comma in a value would make it two.
    if (!absl::StrContains(pair, '=') || absl::StrContains(pair, ',')) return {};
    arguments.insert(arguments.end(), {"-p", std::string(pair)});
  }
  return arguments;
}

// `words` are a command of the .NET driver.
v1::Step UnderDotNetDriver(const SuitePlan& plan, const v1::Inspection& inspection, uint32_t arm,
                           std::span<const std::string> listed,
                           const std::vector<std::string>& words) {
  v1::Step launch =
      plan.LaunchStep(arm, 0, 0, listed, dotnet::MemoryArguments(plan.RunCommandText()));
  v1::Task& task = *launch.mutable_task();
  task.set_name("the launch");
  dotnet::RunUnderDriver(task, plan.RuntimeOf(arm), words);
  task.set_collect(v1::Task::COLLECT_FILES);
  if (inspection.has_timeout()) *task.mutable_timeout() = inspection.timeout();
  return launch;
}

// Runs these words where the launch would have run.
v1::Step InPlaceOf(v1::Step launch, const std::vector<std::string>& words) {
  launch.clear_service();
  v1::Task& task = *launch.mutable_task();
  task.set_name(words.front());
  task.clear_command();
  task.clear_wrapper();
  task.clear_sizes();
  task.mutable_command()->mutable_arguments()->Assign(words.begin(), words.end());
  task.set_collect(v1::Task::COLLECT_STDOUT);
  return launch;
}

v1::Step DisassemblyStep(const v1::Step& launch, const v1::Inspection::Symbol& symbol) {
  return InPlaceOf(launch, {"objdump", "--no-show-raw-insn", "--line-numbers", "--inlines",
                            "--disassemble=" + symbol.name(), "--", symbol.file()});
}

using ToolSteps = std::vector<std::pair<std::string, std::optional<v1::Step>>>;

ToolSteps StepsForSize(const std::string& path, v1::Step launch) {
  launch.mutable_task()->clear_sizes();
  launch.mutable_task()->add_sizes(path);
  launch.mutable_task()->set_collect(v1::Task::COLLECT_STDOUT);
  ToolSteps steps = {{std::string(model::kFilesTool), launch}};
  if (path.find_first_of("*?") != std::string::npos) return steps;
  steps.emplace_back(model::kSymbolsTool,
                     InPlaceOf(launch, {"nm", "--print-size", "--radix=d", "--", path}));
  steps.emplace_back(model::kSectionsTool, InPlaceOf(launch, {"size", "-A", "-d", "--", path}));
  return steps;
}

// It is the server that is looked at, and not its load.
ToolSteps StepsForServer(const SuitePlan& plan, const v1::Inspection& inspection,
                         const v1::Step& launch, std::span<const std::string> listed) {
  ToolSteps steps;
  const uint32_t arm = launch.tag().arm();
  if (plan.job().facts().os() == "linux") {
    const absl::string_view tool =
        inspection.with_perf() ? model::kPerfTool : model::kCallgrindTool;
    v1::Step profiled = launch;
    v1::Service& service = *profiled.mutable_service();
    if (inspection.has_timeout())
      *service.mutable_server()->mutable_timeout() = inspection.timeout();
    ProfileServer(tool, service);
    steps.emplace_back(tool, std::move(profiled));
  }
  if (!inspection.with_perf()) return steps;
  if (const auto trace = plan.ToolStep(arm, "trace", plan.suite().trace(), listed)) {
    v1::Step traced = launch;
    *traced.mutable_service()->mutable_profiler() = trace->task();
    steps.emplace_back(model::kTraceTool, std::move(traced));
  }
  steps.emplace_back(model::kDisassembleTool,
                     plan.ToolStep(arm, "disassemble", plan.suite().disassemble(), listed));
  return steps;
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
    step->mutable_tag()->set_folder(model::ToolFolder(arm, tool));
    step->set_title("collecting " + step->tag().folder());
    steps.push_back(*std::move(step));
  };
  const v1::Step launch = plan.LaunchStep(arm, 0, 0, listed);
  if (plan.suite().build_time()) return steps;
  if (plan.MeasuresBuild() || (plan.IsService() && inspection.symbols().empty())) {
    for (auto& [tool, step] : plan.IsService() ? StepsForServer(plan, inspection, launch, listed)
                                               : StepsForSize(plan.InspectedBenchmark(), launch))
      add(tool, std::move(step));
    return steps;
  }
  std::vector<std::string> methods;
  for (int at = 0; at < inspection.symbols_size(); ++at) {
    const v1::Inspection::Symbol& symbol = inspection.symbols(at);
    if (symbol.arm() != arm) continue;
    if (symbol.file().empty() && plan.HasDotNetDriver()) {
      methods.push_back(symbol.name());
    } else {
      add(absl::StrCat(model::kObjdumpTool, at), DisassemblyStep(launch, symbol));
    }
  }
  if (!methods.empty()) {
    add(model::kJitTool, UnderDotNetDriver(plan, inspection, arm, listed,
                                           {"jit", "{files}", plan.InspectedBenchmark(),
                                            absl::StrJoin(methods, " ")}));
  }
  if (inspection.with_perf())
    add(model::kPerfTool, ProfilingStep(plan, inspection, model::kPerfTool, launch));
  if (!inspection.symbols().empty() || inspection.with_perf()) return steps;

  const v1::Suite& suite = plan.suite();
  if (plan.HasDotNetDriver()) {
    add(model::kEventPipeTool,
        UnderDotNetDriver(plan, inspection, arm, listed, {"profile", "{files}"}));
  } else {
    std::vector<std::string> arguments;
    if (plan.format() == "jmh" && !listed.empty()) {
      arguments = JmhParameters(plan.InspectedBenchmark());
      if (!absl::StrContains(plan.RunCommandText(), "-prof gc"))
        arguments.insert(arguments.end(), {"-prof", "gc"});
    }
    for (const absl::string_view tool : ToolsFor(plan.format(), facts.os()))
      add(tool,
          ProfilingStep(plan, inspection, tool, plan.LaunchStep(arm, 0, 0, listed, arguments)));
  }
  add(model::kTraceTool, plan.ToolStep(arm, "trace", suite.trace(), listed));
  add(model::kDisassembleTool, plan.ToolStep(arm, "disassemble", suite.disassemble(), listed));
  return steps;
}

}  // namespace perflab::controller
