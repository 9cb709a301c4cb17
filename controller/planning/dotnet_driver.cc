#include "controller/planning/dotnet_driver.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "drivers/dotnet.h"
#include "formats/harnesses/benchmarkdotnet.h"
#include "formats/harnesses/command_line.h"
#include "formats/harnesses/harness.h"

namespace perflab::controller::dotnet {
namespace {

constexpr const char* kDriverFolder = "driver";
constexpr size_t kDriverKeyLength = 20;
constexpr size_t kMostPrebuildFilters = 100;

std::string DriverWorkspace() { return {drivers::DotNetId(), kDriverKeyLength}; }

bool TakesFilter(absl::string_view command) {
  return formats::FindHarness(formats::kBenchmarkDotNet, command) != nullptr;
}

}  // namespace

bool HasDriverFor(absl::string_view os) { return os != "windows"; }

void SetToUnpackDriver(v1::Step& step) {
  step.set_workspace(DriverWorkspace());
  v1::Source& source = *step.mutable_build()->add_sources();
  source.set_directory(kDriverFolder);
  source.set_commit(drivers::DotNetId());
}

void RunUnderDriver(v1::Task& task, const std::string& runtime,
                    const std::vector<std::string>& words) {
  task.clear_wrapper();
  task.add_wrapper("/bin/sh");
  // A task runs one folder deep in its own workspace.
  task.add_wrapper(
      absl::StrCat("../../", DriverWorkspace(), "/", kDriverFolder, "/perflab-dotnet.sh"));
  task.mutable_wrapper()->Add(words.begin(), words.end());
  (*task.mutable_folders())["dotnet-state"] = kStateFolder;
  auto& env = *task.mutable_env();
  env["PERFLAB_DOTNET_STATE"] = "{dotnet-state}";
  env["PERFLAB_DOTNET_RUNTIME"] = runtime;
  if (task.collect() == v1::Task::COLLECT_OUTPUT) env["PERFLAB_DOTNET_OUTPUT"] = "{output}";
}

std::vector<std::string> PrebuildArguments(absl::string_view command,
                                           std::span<const std::string> filters) {
  // A launch runs a method with all its parameters, and versions spell type arguments differently.
  std::set<std::string> globs;
  for (const std::string& glob : filters)
    globs.insert(glob.substr(0, glob.find_first_of("(:<+")) + "*");
  if (globs.empty() || !TakesFilter(command)) return {};
  if (globs.size() > kMostPrebuildFilters) globs = {"*"};
  std::vector<std::string> arguments = {"--filter"};
  arguments.insert(arguments.end(), globs.begin(), globs.end());
  return arguments;
}

std::vector<std::string> WholeSuiteArguments(absl::string_view command) {
  if (!TakesFilter(command)) return {};
  return {"--filter", "*"};
}

std::vector<std::string> MemoryArguments(absl::string_view command) {
  // It refuses a flag that is given twice.
  if (formats::FlagValue(command, {"-m", "--memory"})) return {};
  return {"--memory"};
}

}  // namespace perflab::controller::dotnet
