// Renders one suite's commands as steps for one job. No I/O.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <optional>
#include "formats/harnesses/harness.h"
#include "perflab/v1/agent.pb.h"
#include "perflab/v1/run.pb.h"

namespace perflab::controller {

// The folders of a workspace: where commands run, and where the project is if the suite has a
// repository.
constexpr const char* kCommandFolder = "src";
constexpr const char* kProductFolder = "product";

// Refers to the run and job, which must outlive it. Not for sharing between threads.
// Builds are in suite_plan_builds.cc, and servers in suite_plan_services.cc.
class SuitePlan {
 public:
  // `suite` is an index into the run's suites, and must have its commands for the job's system.
  SuitePlan(const v1::Run& run, const v1::Job& job, uint32_t suite);

  const v1::Run& run() const { return run_; }
  const v1::Job& job() const { return job_; }
  const v1::Suite& suite() const { return suite_; }
  uint32_t index() const { return index_; }

  // The harness that lists and filters for this suite, or null.
  const formats::Harness* harness() const { return harness_; }
  // The stated format, else the harness's if the command shows it, else empty.
  absl::string_view format() const { return format_; }
  // True if BenchmarkDotNet runs under the driver.
  bool HasDotNetDriver() const;
  // The .NET runtime of this arm, or empty.
  std::string RuntimeOf(uint32_t arm) const;
  std::string RunCommandText() const;
  // RunCommandText, preceded by the variables that the suite and any arm's configuration set, as
  // NAME=VALUE.
  std::string RunCommandWithVariables() const;
  bool has_layouts() const { return layouts_ > 1; }
  bool HasListCommand() const;
  bool IsTimedCommand() const;
  bool CountsInstructions() const;
  bool IsService() const;
  // True if it has sizes or a build time, and so no `run`.
  bool MeasuresBuild() const;
  // Of a suite that measures its build: the benchmarks that the run wants.
  std::vector<std::string> WantedBuildBenchmarks() const;
  // As Suite.batch. Counts cannot tell the benchmarks of one launch apart.
  uint32_t batch() const { return CountsInstructions() ? 1 : suite_.batch(); }

  // True if a launch may give a benchmark of this listed name.
  bool Wants(const std::string& listed) const;

  // False if another shard measures this listed name, or this unlisted suite.
  bool IsInShard(const std::string& name) const;

  // One for each layout.
  std::vector<v1::Step> BuildSteps(uint32_t arm) const;

  // What follows the builds: setup, then listing, where the suite has them.
  std::vector<v1::Step> ReadySteps(uint32_t arm) const;

  v1::Step ListStep(uint32_t arm) const;

  // A step that finds out whether the arms' files differ. Empty if their commands already do.
  std::optional<v1::Step> CompareStep() const;

  // An empty `listed` launches the whole suite. The harness gets `more_arguments` too.
  v1::Step LaunchStep(uint32_t arm, uint32_t batch, uint32_t round,
                      std::span<const std::string> listed,
                      std::span<const std::string> more_arguments = {}) const;
  // For a service's load machine, whose facts the job must have. It lacks the host.
  v1::LoadOrder LoadOrderOf(const v1::LoadRequest& request) const;
  // The run must be an inspection.
  const std::string& InspectedBenchmark() const { return filters_.back(); }
  // One of the suite's own commands that writes a file about the run's benchmark, if it has it.
  std::optional<v1::Step> ToolStep(uint32_t arm, const std::string& name,
                                   const v1::OsCommand& by_os,
                                   std::span<const std::string> listed) const;

 private:
  // Give a placeholder of the task's command its value.
  static void SetWords(v1::Task& task, const std::string& name, std::span<const std::string> words);
  static void SetWord(v1::Task& task, const std::string& name, const std::string& word);
  // Another workspace that follows from this one, for work that must not share its folder.
  static std::string WorkspaceBeside(const std::string& workspace, const char* purpose);

  const v1::Command* CommandFor(const v1::OsCommand& by_os) const;
  v1::Task NewTask(uint32_t arm, const std::string& name, const v1::Command& command,
                   const formats::Invocation& invocation = {}) const;
  v1::Task LaunchTask(uint32_t arm, std::span<const std::string> listed,
                      std::span<const std::string> more_arguments) const;
  void MeasureBuild(v1::Step& step, uint32_t seed) const;
  void AddService(v1::Step& step) const;
  v1::Step DriverStep(uint32_t arm, uint32_t seed, const std::string& what, const std::string& verb,
                      const formats::Invocation& invocation) const;
  v1::Build BuildOf(uint32_t arm, uint32_t seed) const;
  bool BuildsClean() const;
  // Equal for builds that can share a workspace.
  std::string DigestOf(uint32_t arm, uint32_t seed, bool with_commits) const;
  // Equal for builds of other commits that can start from this one. Empty if none can.
  std::string LineageOf(uint32_t arm, uint32_t seed) const;
  const std::string& WorkspaceOf(uint32_t arm, uint32_t seed) const;
  std::string CommandsOf(uint32_t arm) const;
  v1::Step NewStep(v1::StepTag::Kind kind, uint32_t arm, const std::string& what,
                   uint32_t seed = 0) const;

  const v1::Run& run_;
  const v1::Job& job_;
  const v1::Suite& suite_;
  uint32_t index_;
  absl::string_view format_;
  const formats::Harness* harness_ = nullptr;
  std::vector<std::string> filters_;
  uint32_t layouts_ = 1;
  // By arm, then seed. Filled in when asked for, since reading a launch needs none.
  mutable std::vector<std::string> workspaces_;
};

// Null if there is none for that system.
const v1::Command* CommandForOs(const v1::OsCommand& command, const std::string& os);

// The suites that have their commands for the job's operating system, and any load machine that
// they need.
std::vector<SuitePlan> SuitePlans(const v1::Run& run, const v1::Job& job);

// True if a pacer plans the job's stages.
inline bool HasPacer(const v1::Run& run, const v1::Job& job) {
  return run.adaptive() && job.paced();
}

// The steps that are given up along with a failed one: its batch if it is a launch, else its suite.
std::string GroupOf(const v1::StepTag& tag);

// The facts of the process that runs this arm.
v1::Facts FactsOf(const v1::Run& run, const v1::Job& job, uint32_t arm);

// Gives a job its machine's facts, with the architecture of its configuration.
void SetFacts(const v1::Run& run, const v1::Facts& machine, v1::Job& job);

}  // namespace perflab::controller
