// A suite's builds: their steps, their workspaces, whether the arms' differ, and their sizes and
// times.

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "common/command/placeholders.h"
#include "common/rpc/secrets.h"
#include "common/text/glob.h"
#include "config/split_suites.h"
#include "controller/planning/dotnet_driver.h"
#include "controller/planning/suite_plan.h"
#include "formats/core/result.h"
#include "formats/harnesses/command_line.h"
#include "model/run_queries.h"

namespace perflab::controller {

namespace {

constexpr size_t kWorkspaceKeyLength = 20;

// Everything about a task that can change what it builds, in a stable order.
std::string Fingerprint(const v1::Task& task) {
  command::PlaceholderValues values;
  for (const auto& [name, value] : task.values()) {
    values[name].assign(value.words().begin(), value.words().end());
  }
  const absl::string_view end("\0", 1);
  std::string fingerprint = command::ExpandText(command::TextOf(task.command()), values);
  for (const auto& [name, value] :
       std::map<std::string, std::string>(task.env().begin(), task.env().end())) {
    absl::StrAppend(&fingerprint, end, name, "=", command::ExpandText(value, values));
  }
  return fingerprint;
}

}  // namespace

v1::Build SuitePlan::BuildOf(uint32_t arm, uint32_t seed) const {
  const v1::Revision& revision = run_.request().arms(static_cast<int>(arm)).revision();
  const bool label = revision.kind() == v1::Revision::KIND_LABEL;
  v1::Build build;
  const auto add_source = [&](const char* directory, const std::string& commit) {
    v1::Source& source = *build.add_sources();
    source.set_directory(directory);
    source.set_commit(commit);
    source.set_git(!commit.empty());
    for (const v1::Submodule& submodule : run_.submodules()) {
      if (submodule.owner() != commit) continue;
      v1::Source& inner = *build.add_sources();
      inner.set_directory(absl::StrCat(directory, "/", submodule.path()));
      inner.set_commit(submodule.commit());
      inner.set_git(true);
    }
  };
  if (suite_.has_repository()) {
    add_source(kCommandFolder, suite_.repository().revision());
    add_source(kProductFolder, label ? "" : revision.id());
  } else {
    add_source(kCommandFolder, label ? run_.label_commit() : revision.id());
  }
  if (HasDotNetDriver()) add_source(dotnet::kStateFolder, "");
  if (const auto* fetch = CommandFor(suite_.fetch())) {
    v1::Task& task = *build.add_tasks() = NewTask(arm, "fetch", *fetch);
    // Their values are filled in as the stage is sent.
    for (const std::string& name : suite_.secrets()) (*task.mutable_secrets())[name] = "";
  }
  if (const auto* make = CommandFor(suite_.build())) {
    v1::Task& task = *build.add_tasks() = NewTask(arm, "build", *make);
    SetWord(task, "seed", absl::StrCat(seed));
  }
  return build;
}

bool SuitePlan::BuildsClean() const {
  // Among sizes, a file that an earlier build left would pass for this one's.
  return suite_.clean_builds() || run_.request().clean_builds() || !suite_.sizes().empty();
}

std::string SuitePlan::DigestOf(uint32_t arm, uint32_t seed, bool with_commits) const {
  const v1::Build build = BuildOf(arm, seed);
  const std::string& revision = run_.request().arms(static_cast<int>(arm)).revision().id();
  std::string parts = run_.request().config().project();
  // Arms that differ only in their runtimes share a build.
  if (RuntimeOf(arm).empty()) {
    absl::StrAppend(&parts, "\n", with_commits ? revision : "", "\n",
                    model::ConfigurationOf(run_, job_, arm));
  }
  for (const v1::Source& source : build.sources())
    absl::StrAppend(&parts, "\n", with_commits ? source.commit() : source.directory());
  for (const v1::Task& task : build.tasks())
    absl::StrAppend(&parts, "\n", rpc::Digest(Fingerprint(task)));
  if (BuildsClean()) parts += "\nclean";
  // In a folder of its own, where no `setup` or launch writes.
  if (!suite_.sizes().empty()) parts += "\nsizes";
  return rpc::Digest(parts).substr(0, kWorkspaceKeyLength);
}

// Nothing is known of what a fetch command would keep.
std::string SuitePlan::LineageOf(uint32_t arm, uint32_t seed) const {
  const bool reuses = !BuildsClean() && CommandFor(suite_.build()) != nullptr &&
                      CommandFor(suite_.fetch()) == nullptr;
  return reuses ? DigestOf(arm, seed, /*with_commits=*/false) : "";
}

const std::string& SuitePlan::WorkspaceOf(uint32_t arm, uint32_t seed) const {
  std::string& key = workspaces_[size_t{arm} * layouts_ + seed];
  if (!key.empty()) return key;
  key = DigestOf(arm, seed, /*with_commits=*/true);
  // The working tree has a folder of its own even while it is unchanged, ready for the first edit.
  const v1::Revision& revision = run_.request().arms(static_cast<int>(arm)).revision();
  if (job_.paced() && arm > 0 && revision.name() == "." && key == WorkspaceOf(0, seed) &&
      !LineageOf(arm, seed).empty())
    key = rpc::Digest(key).substr(0, kWorkspaceKeyLength);
  return key;
}

std::string SuitePlan::WorkspaceBeside(const std::string& workspace, const char* purpose) {
  return rpc::Digest(workspace + purpose).substr(0, workspace.size());
}

std::vector<v1::Step> SuitePlan::BuildSteps(uint32_t arm) const {
  std::vector<v1::Step> steps;
  if (arm == 0 && HasDotNetDriver()) {
    dotnet::SetToUnpackDriver(
        steps.emplace_back(NewStep(v1::StepTag::KIND_BUILD, arm, "getting the .NET driver")));
  }
  for (uint32_t seed = 0; seed < layouts_; ++seed) {
    steps.push_back(NewStep(v1::StepTag::KIND_BUILD, arm, "building " + suite_.name(), seed));
    *steps.back().mutable_build() = BuildOf(arm, seed);
    steps.back().mutable_build()->set_lineage(LineageOf(arm, seed));
    steps.back().mutable_build()->set_digest_programs(run_.request().digest_programs() &&
                                                      seed == 0 && !MeasuresBuild());
  }
  return steps;
}

std::string SuitePlan::CommandsOf(uint32_t arm) const {
  const v1::Step launch = LaunchStep(arm, 0, 0, {});
  std::string commands = FactsOf(run_, job_, arm).arch() + Fingerprint(launch.task()) +
                         Fingerprint(launch.service().server());
  for (const v1::Step& step : ReadySteps(arm)) commands += Fingerprint(step.task());
  return commands;
}

std::optional<v1::Step> SuitePlan::CompareStep() const {
  // Sizes cost less than the search, and equal files may have been built in different ways.
  if (MeasuresBuild()) return std::nullopt;
  v1::Step step = NewStep(v1::StepTag::KIND_COMPARE, 0, "");
  step.set_title("looking for a difference in " + suite_.name());
  v1::Compare& compare = *step.mutable_compare();
  for (int arm = 1; arm < run_.request().arms_size(); ++arm) {
    if (CommandsOf(arm) != CommandsOf(0)) return std::nullopt;
    if (DigestOf(arm, 0, /*with_commits=*/true) != DigestOf(0, 0, /*with_commits=*/true))
      compare.add_workspaces(WorkspaceOf(arm, 0));
  }
  // Commits with the same files still differ to git.
  const bool asks_git = std::ranges::count(formats::SplitCommand(RunCommandText()), "git") > 0;
  if (!compare.workspaces().empty() && (asks_git || has_layouts())) return std::nullopt;
  return step;
}

bool SuitePlan::MeasuresBuild() const { return !config::HasRun(suite_); }

std::vector<std::string> SuitePlan::WantedBuildBenchmarks() const {
  const auto& metrics = run_.request().criteria().metrics();
  if (!text::PassesFilter(std::vector(metrics.begin(), metrics.end()),
                          suite_.build_time() ? formats::kBuildTime : formats::kSize))
    return {};
  std::vector<std::string> names(suite_.sizes().begin(), suite_.sizes().end());
  if (suite_.build_time()) names.push_back(config::DeclaredNameOf(suite_));
  std::erase_if(names, [&](const std::string& name) { return !Wants(name); });
  return names;
}

void SuitePlan::MeasureBuild(v1::Step& step, uint32_t seed) const {
  const uint32_t arm = step.tag().arm();
  if (!suite_.build_time()) {
    const std::vector<std::string> paths = WantedBuildBenchmarks();
    *step.mutable_task() = NewTask(arm, "sizes", {});
    step.mutable_task()->mutable_sizes()->Assign(paths.begin(), paths.end());
    step.set_tolerates_load(true);
    return;
  }
  // Other suites may be measuring in the build's own folder.
  step.set_workspace(WorkspaceBeside(step.workspace(), "timed"));
  v1::Build& build = *step.mutable_build() = BuildOf(arm, seed);
  build.set_timed(true);
  // A compiler's cache would answer for it. The suite's own values stand.
  build.mutable_tasks()->rbegin()->mutable_env()->insert(
      {{"CCACHE_DISABLE", "1"}, {"SCCACHE_RECACHE", "1"}, {"GOCACHE", "{output}"}});
}

}  // namespace perflab::controller
