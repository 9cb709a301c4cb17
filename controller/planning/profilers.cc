#include "controller/planning/profilers.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/command/placeholders.h"
#include "config/validate.h"
#include "drivers/scripts.h"
#include "formats/profiles/counting_methods.h"
#include "model/inspection_files.h"

namespace perflab::controller {
namespace {

std::string CallgrindOptions(absl::string_view format, bool simulates) {
  // Without a fair scheduler, a thread that spins can keep the others waiting for minutes.
  std::string options =
      "--quiet --tool=callgrind --trace-children=yes --trace-children-skip=*/java,*/dotnet "
      "--fair-sched=try --demangle=no --separate-recs=1 --compress-pos=no ";
  // The same caches everywhere, as virtual machines often misreport their own.
  if (simulates) {
    options +=
        "--dump-instr=yes --collect-systime=nsec --branch-sim=yes --cache-sim=yes "
        "--I1=32768,8,64 --D1=32768,8,64 --LL=4194304,16,64 ";
  }
  return options + absl::StrJoin(profiles::CallgrindDumpOptions(format), " ");
}

// So that the script can give the harness flags of its own, after the lab's.
void PassOnArguments(v1::Task& task) {
  if (!task.command().arguments().empty()) return;
  const std::string shell(absl::StripTrailingAsciiWhitespace(task.command().shell()));
  task.mutable_command()->set_shell(command::UsesPlaceholder(task.command(), "args")
                                        ? absl::StrReplaceAll(shell, {{"{args}", R"({args} "$@")"}})
                                        : shell + R"( "$@")");
  (*task.mutable_env())["PERFLAB_BY_SHELL"] = "1";
}

}  // namespace

void RunUnderProfiler(absl::string_view tool, absl::string_view format,
                      const std::string& benchmark, v1::Task& task) {
  constexpr std::array kCountingWords = {"launch", "loop", "go", "rate"};
  const profiles::CountingMethod counting = profiles::CountingMethodOf(format);
  const std::string text = command::TextOf(task.command());
  auto& env = *task.mutable_env();
  env["PERFLAB_COUNTING"] = kCountingWords.at(static_cast<size_t>(counting));
  env["PERFLAB_CALLGRIND"] = CallgrindOptions(format, tool == model::kCallgrindTool);
  env["PERFLAB_BENCHMARK"] = benchmark;
  if (counting == profiles::CountingMethod::kLoop &&
      (tool == model::kCountTool || tool == model::kCountersTool)) {
    env["PERFLAB_CLOCK"] = drivers::CounterClock();
    env["PERFLAB_CLOCK_SCALE"] = absl::StrCat(profiles::ClockScaleOf(format));
  }
  if (format == "go" && absl::StrContains(text, "go test")) env["PERFLAB_STARTER"] = "go";
  if (format == "criterion" && absl::StrContains(text, "cargo ")) env["PERFLAB_STARTER"] = "cargo";
  if (format == "go" || tool == model::kJfrTool) PassOnArguments(task);

  std::vector<std::string> wrapper = {"/bin/sh",    "-c",      drivers::ProfileScript(),
                                      "profile.sh", "{files}", std::string(tool)};
  wrapper.insert(wrapper.end(), task.wrapper().begin(), task.wrapper().end());
  task.mutable_wrapper()->Assign(wrapper.begin(), wrapper.end());
  task.set_collect(v1::Task::COLLECT_FILES);
}

void ProfileServer(absl::string_view tool, v1::Service& service) {
  v1::Task& server = *service.mutable_server();
  v1::Task& profiler = *service.mutable_profiler();
  profiler.set_name(std::string(tool));
  profiler.set_directory(server.directory());
  *profiler.mutable_timeout() = server.timeout();
  profiler.set_collect(v1::Task::COLLECT_FILES);
  for (const std::string& word :
       std::vector<std::string>{"/bin/sh", "-c", drivers::ServerScript(), "profile_server.sh",
                                "{files}", std::string(tool)})
    profiler.add_wrapper(word);
  for (const char* word : {"{server_files}", "{processes}"})
    profiler.mutable_command()->add_arguments(word);
  if (tool == model::kCallgrindTool) {
    const std::vector<std::string> words = absl::StrSplit(
        absl::StrCat("valgrind ", CallgrindOptions(config::kCommandFormat, /*simulates=*/false),
                     " --dump-instr=yes --instr-atstart=no --vgdb-prefix={files}/vgdb "
                     "--callgrind-out-file={files}/callgrind.out.%p --"),
        ' ', absl::SkipEmpty());
    server.mutable_wrapper()->Assign(words.begin(), words.end());
    return;
  }
  // So that Node.js, .NET and Python tell their functions' names.
  auto& env = *server.mutable_env();
  env["NODE_OPTIONS"] += " --perf-basic-prof-only-functions --interpreted-frames-native-stack";
  env["DOTNET_PerfMapEnabled"] = "3";
  env["DOTNET_EnableWriteXorExecute"] = "0";
  env["PERFLAB_SAMPLES"] = "{output}";
  (*server.mutable_files())["sitecustomize.py"] = drivers::PythonSampler();
  server.set_files_variable("PYTHONPATH");
}

// Only Catch2's last sample is counted, and a JIT needs time to settle.
absl::Duration CountingLength(absl::string_view format) {
  if (profiles::CountingMethodOf(format) == profiles::CountingMethod::kRate)
    return absl::Seconds(1);
  return absl::Milliseconds(format == "catch2" ? 10 : 64);
}

// As an installed package's entry point, so that a command which sets PYTHONPATH does without it.
void AddPytestPlugin(v1::Task& task) {
  auto& files = *task.mutable_files();
  files["perflab_pytest.py"] = drivers::PytestPlugin();
  files["perflab_pytest-1.dist-info/METADATA"] =
      "Metadata-Version: 2.1\nName: perflab-pytest\nVersion: 1\n";
  files["perflab_pytest-1.dist-info/entry_points.txt"] = "[pytest11]\nperflab = perflab_pytest\n";
  task.set_files_variable("PYTHONPATH");
}

}  // namespace perflab::controller
