#include "agent/workspaces/builder.h"

#include <optional>

#include "agent/workspaces/rebuild.h"
#include "common/archive/archive.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/links.h"
#include "common/text/escape.h"

namespace perflab::agent {
namespace {

std::string StartingPointText(const Rebuild& rebuild) {
  if (rebuild.why_clean())
    return absl::StrCat("building clean, since ", text::Printable(*rebuild.why_clean()), "\n");
  return absl::StrCat("starting from the nearest build (files changed: ", rebuild.changes(), ")\n");
}

class Builder {
 public:
  Builder(const std::string& key, const v1::Build& build, TaskContext context,
          const FetchSource& fetch, BuildCache& cache)
      : key_(key),
        build_(build),
        context_(std::move(context)),
        fetch_(fetch),
        cache_(cache),
        staging_(cache.StagingFolder(context_.data)) {}

  ~Builder() { system::RemoveTree(staging_).IgnoreError(); }

  absl::StatusOr<TaskOutcome> Make() {
    ASSIGN_OR_RETURN(const bool has_folder, cache_.ClaimExisting(key_, build_.lineage()));
    if (!has_folder) {
      RETURN_IF_ERROR(StageSources());
      RETURN_IF_ERROR(cache_.ClaimNearest(key_, build_.lineage(), [&](const auto& folder) {
        return Rebuild(staging_, folder).Distance();
      }));
    }
    ASSIGN_OR_RETURN(context_.workspace, cache_.PathOf(key_));
    ASSIGN_OR_RETURN(const auto workspace_lock, cache_.LockWorkspace(key_, context_.abandoned));
    if (cache_.IsBuilt(key_) && !build_.timed()) {
      context_.log("using the cached build\n");
      RETURN_IF_ERROR(cache_.MarkUsed(key_));
      return TaskOutcome();
    }
    if (has_folder) RETURN_IF_ERROR(StageSources());
    RETURN_IF_ERROR(cache_.MarkUnbuilt(key_));
    return Build(/*clean=*/build_.lineage().empty());
  }

 private:
  // True if it is under the staging folder, with no link or ".." on the way.
  bool StaysInStaging(const std::filesystem::path& folder) const {
    for (auto at = folder; at != staging_ && at.has_relative_path(); at = at.parent_path()) {
      if (system::IsLink(at)) return false;
    }
    return std::filesystem::weakly_canonical(folder) == folder &&
           folder.string().starts_with(staging_.string());
  }

  absl::Status Unpack(const v1::Source& source) const {
    const std::filesystem::path folder = staging_ / source.directory();
    if (!StaysInStaging(folder))
      return BadInput(text::Quoted(source.directory()), " leads out of the checkout");
    RETURN_IF_ERROR(system::MakeFolder(folder));
    if (source.commit().empty()) return absl::OkStatus();
    const std::filesystem::path tarball = staging_ / "source.tar";
    RETURN_IF_ERROR(fetch_(source.commit(), /*git=*/false, tarball));
    RETURN_IF_ERROR(archive::ExtractTree(tarball, folder));
    if (source.git()) {
      // Most builds do without .git, so failing to get it is only a warning.
      absl::Status fetched = fetch_(source.commit(), /*git=*/true, tarball);
      if (fetched.ok()) fetched = archive::ExtractTree(tarball, folder);
      if (!fetched.ok())
        context_.log(absl::StrCat("warning: the checkout has no .git: ", fetched.message(), "\n"));
    }
    return system::RemoveTree(tarball);
  }

  absl::Status StageSources() const {
    RETURN_IF_ERROR(system::RemoveTree(staging_));
    RETURN_IF_ERROR(system::MakeFolder(staging_));
    for (const v1::Source& source : build_.sources())
      RETURN_IF_ERROR(WithContext("getting the source", Unpack(source)));
    for (const auto& folder : std::filesystem::directory_iterator(staging_)) {
      if (context_.user) RETURN_IF_ERROR(ChangeOwner(*context_.user, folder));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<TaskOutcome> RunTasks() const {
    TaskOutcome last;
    for (const v1::Task& task : build_.tasks()) {
      const absl::Duration before = last.tree_cpu_time;
      ASSIGN_OR_RETURN(last, RunTask(task, context_));
      last.tree_cpu_time += before;
      if (!last.result.failure().empty()) return last;
    }
    return build_.timed() ? last : TaskOutcome();
  }

  absl::StatusOr<TaskOutcome> Build(bool clean) const {
    Rebuild rebuild(staging_, context_.workspace);
    if (!clean && rebuild.has_earlier_build()) context_.log(StartingPointText(rebuild));
    RETURN_IF_ERROR(rebuild.Prepare(clean));
    ASSIGN_OR_RETURN(TaskOutcome outcome, RunTasks());
    if (context_.abandoned()) return outcome;
    const std::string& failure = outcome.result.failure();
    const bool failed = !failure.empty();
    const std::optional<std::string> overlooked = rebuild.OverlookedEdit();
    if (rebuild.is_incremental() && (failed || overlooked)) {
      const std::string reason =
          failed ? failure : "the build did not read " + text::Printable(*overlooked);
      context_.log(absl::StrCat("building again, clean, since ", reason, "\n"));
      RETURN_IF_ERROR(StageSources());
      return Build(/*clean=*/true);
    }
    // A build that was killed may have left half of a file.
    if (failed && !outcome.exited_with_error) return outcome;
    if (!build_.lineage().empty()) RETURN_IF_ERROR(rebuild.Record());
    RETURN_IF_ERROR(failed ? cache_.MarkFailed(key_) : cache_.MarkBuilt(key_));
    return outcome;
  }

  const std::string& key_;
  const v1::Build& build_;
  TaskContext context_;
  const FetchSource& fetch_;
  BuildCache& cache_;
  const std::filesystem::path staging_;
};

}  // namespace

absl::StatusOr<TaskOutcome> MakeWorkspace(const std::string& key, const v1::Build& build,
                                          TaskContext context, const FetchSource& fetch,
                                          BuildCache& cache) {
  return Builder(key, build, std::move(context), fetch, cache).Make();
}

}  // namespace perflab::agent
