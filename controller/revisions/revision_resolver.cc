#include "controller/revisions/revision_resolver.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"
#include "config/validate.h"
#include "controller/registry/project_secrets.h"
#include "controller/revisions/branch_order.h"
#include "controller/revisions/remote_names.h"
#include "controller/revisions/submodule_commits.h"
#include "controller/store/records.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

constexpr size_t kShortestAbbreviation = 4;
constexpr size_t kMirrorNameLength = 24;

absl::StatusOr<v1::Revision> NewLabel(const std::string& name) {
  RETURN_IF_ERROR(config::CheckName("revision", name));
  v1::Revision label;
  label.set_id(name);
  label.set_name(name);
  label.set_kind(v1::Revision::KIND_LABEL);
  return label;
}

absl::StatusOr<v1::Revision> ResolveArmRevision(const v1::Revision& asked,
                                                const v1::ProjectConfig& config, Mirror& mirror) {
  // The submitter has looked in a pushed repository, and the mirror's refs may be another clone's.
  const bool search_mirror =
      !asked.id().empty() || (config.has_repository() && !config.repository().pushed());
  std::optional<v1::Revision> commit;
  if (search_mirror) commit = mirror.Find(asked.id().empty() ? asked.name() : asked.id());
  if (commit) {
    RETURN_IF_ERROR(mirror.Keep(commit->id()));
    if (!asked.name().empty()) commit->set_name(asked.name());
    commit->set_tagged(commit->tagged() || asked.tagged());
    if (asked.kind() == v1::Revision::KIND_WORKING_TREE) commit->set_kind(asked.kind());
    return *commit;
  }
  if (std::ranges::all_of(config.suites(), config::TakesReleaseLabels) && asked.id().empty())
    return NewLabel(asked.name());
  return NotFound(
      "unknown revision ", text::Quoted(asked.name()),
      "; give a commit, branch or tag of the repository, or \".\" for the working tree. ",
      "A shallow clone may need `git fetch --deepen`, and a remote branch its origin/. ",
      "A release label needs a \"fetch\" command in every suite that is run, ",
      "or runtime = \"{revision}\"");
}

absl::Status ResolvePullRequest(v1::RunRequest& request, const Mirror::Logins& logins,
                                Mirror& mirror) {
  const v1::PullRequest& pull = request.pull_request();
  const v1::Repository& repository = request.config().repository();
  if (repository.location().empty() || repository.pushed() || !git::IsFullHash(pull.head()))
    return BadInput("a pull request needs its head's full hash, and a repository that is a URL");
  const std::string ref = absl::StrCat(pull.merge_request() ? "refs/merge-requests/" : "refs/pull/",
                                       pull.number(), "/head");
  ASSIGN_OR_RETURN(const std::string head, mirror.FetchOne(repository.location(), ref, logins));
  // What was approved is a commit, and not whatever has been pushed since.
  if (head != pull.head())
    return BadInput("pull request ", pull.number(), " has just had a new push; try again");
  const absl::StatusOr<std::string> base =
      mirror.git().Run({"merge-base", "refs/heads/" + pull.base_branch(), head});
  if (!base.ok()) {
    return NotFound("pull request ", pull.number(), " shares no commit with the branch ",
                    text::Quoted(pull.base_branch()));
  }
  request.mutable_arms(0)->mutable_revision()->set_id(*base);
  request.mutable_arms(1)->mutable_revision()->set_id(head);
  return absl::OkStatus();
}

absl::Status ResolveSuiteCommit(v1::Repository& repository, const Mirror::Logins& logins,
                                Mirror& mirror) {
  if (!repository.pushed()) {
    if (git::IsFullHash(repository.revision()) && mirror.Find(repository.revision()))
      return mirror.Keep(repository.revision());
    ASSIGN_OR_RETURN(*repository.mutable_revision(),
                     mirror.FetchOne(repository.location(), repository.revision(), logins));
  } else if (!git::IsFullHash(repository.revision()) || !mirror.Find(repository.revision())) {
    return NotFound("its commit has not been pushed to the controller");
  }
  return absl::OkStatus();
}

}  // namespace

Mirror& RevisionResolver::MirrorOf(const std::string& project) {
  const std::lock_guard lock(mutex_);
  // Named by digest, since a project's name may be any text.
  const std::string name = rpc::Digest(project).substr(0, kMirrorNameLength) + ".git";
  return mirrors_.try_emplace(project, folder_ / name).first->second;
}

absl::Status RevisionResolver::ResolveRun(v1::Run& run) {
  v1::ProjectConfig& config = *run.mutable_request()->mutable_config();
  Mirror& mirror = MirrorOf(config.project());
  ASSIGN_OR_RETURN(const std::vector<v1::Secret> secrets, SecretsOf(store_, config.project()));
  const Mirror::Logins logins = GitLogins(secrets);
  const auto add_submodules = [&](const std::string& commit, const v1::Repository& repository) {
    if (config.skip_submodules()) return absl::OkStatus();
    return AddSubmodules(commit, repository.pushed() ? "" : repository.location(), logins, mirror,
                         run);
  };
  // A watch and a bisection name commits that are here already, so they outlast the remote.
  const auto is_here = [&](const v1::Arm& arm) {
    return git::IsFullHash(arm.revision().id()) && mirror.Find(arm.revision().id());
  };
  if (config.has_repository() && !config.repository().pushed() &&
      (run.request().has_pull_request() || !std::ranges::all_of(run.request().arms(), is_here))) {
    RETURN_IF_ERROR(mirror.FetchProject(config.repository().location(), logins));
  }
  if (run.request().has_pull_request())
    RETURN_IF_ERROR(ResolvePullRequest(*run.mutable_request(), logins, mirror));
  if (run.request().look_up_names() && config.repository().pushed())
    RETURN_IF_ERROR(LookUpNames(logins, mirror, run));
  for (v1::Arm& arm : *run.mutable_request()->mutable_arms()) {
    ASSIGN_OR_RETURN(*arm.mutable_revision(), ResolveArmRevision(arm.revision(), config, mirror));
    if (arm.revision().kind() != v1::Revision::KIND_LABEL) {
      RETURN_IF_ERROR(add_submodules(arm.revision().id(), config.repository()));
    } else if (const auto head = mirror.Find("HEAD"); head && config.has_repository()) {
      RETURN_IF_ERROR(mirror.Keep(head->id()));
      RETURN_IF_ERROR(add_submodules(head->id(), config.repository()));
      run.set_label_commit(head->id());
    }
  }
  for (v1::Suite& suite : *config.mutable_suites()) {
    if (!suite.has_repository()) continue;
    RETURN_IF_ERROR(WithContext(absl::StrCat("suite ", text::Quoted(suite.name())),
                                ResolveSuiteCommit(*suite.mutable_repository(), logins, mirror)));
    RETURN_IF_ERROR(add_submodules(suite.repository().revision(), suite.repository()));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<v1::Revision>> RevisionResolver::FindExactly(
    const std::string& project, const std::string& name) {
  ASSIGN_OR_RETURN(auto stored, store_.Find<v1::Revision>(Key(Table::kRevision, project, name)));
  return stored ? stored : MirrorOf(project).Find(name);
}

absl::StatusOr<v1::Revision> RevisionResolver::Resolve(const std::string& project,
                                                       const std::string& name) {
  RETURN_IF_ERROR(RequireProject(store_, project));
  if (const auto commit = MirrorOf(project).Find(name); commit && commit->tagged()) return *commit;
  ASSIGN_OR_RETURN(const std::optional<v1::Revision> exact, FindExactly(project, name));
  if (exact) return *exact;

  ASSIGN_OR_RETURN(const auto stored, store_.All<v1::Revision>(Key(Table::kRevision, project)));
  std::vector<std::string> names;
  std::vector<v1::Revision> abbreviated;
  for (const v1::Revision& revision : stored) {
    if (revision.kind() != v1::Revision::KIND_WORKING_TREE) {
      names.push_back(model::ShortName(revision));
    }
    if (name.size() >= kShortestAbbreviation && git::IsFullHash(revision.id()) &&
        absl::StartsWithIgnoreCase(revision.id(), name)) {
      abbreviated.push_back(revision);
    }
  }
  if (abbreviated.size() == 1) return abbreviated.front();
  std::string advice = "several hashes start so; give more of it";
  if (name == ".") {
    advice = "a working tree's results are shown by --run ID";
  } else if (abbreviated.empty()) {
    advice = text::Suggest(name, names);
  }
  return NotFound("unknown revision ", text::Quoted(name), " in project ", text::Quoted(project),
                  "; ", advice);
}

absl::StatusOr<v1::Revision> RevisionResolver::ForImport(const v1::ImportTarget& target) {
  ASSIGN_OR_RETURN(v1::Revision revision, NewLabel(target.revision()));
  ASSIGN_OR_RETURN(const auto known, FindExactly(target.project(), target.revision()));
  if (!known &&
      (target.revision() == "." || target.revision() == "HEAD" ||
       target.revision().starts_with("HEAD~") || target.revision().starts_with("HEAD^"))) {
    return BadInput("the lab cannot know which commit ", target.revision(),
                    " is; give its hash, as from `git rev-parse HEAD`");
  }
  if (known) {
    const std::string key = Key(Table::kRevision, target.project(), known->id());
    ASSIGN_OR_RETURN(const auto stored, store_.Find<v1::Revision>(key));
    revision = stored.value_or(*known);
  }
  if (revision.kind() != v1::Revision::KIND_LABEL) return revision;
  if (!revision.has_date() && target.has_date()) *revision.mutable_date() = target.date();
  if (std::ranges::count(revision.branches(), target.branch()) == 0) {
    revision.add_branches(target.branch());
  }
  return revision;
}

absl::StatusOr<std::vector<v1::Revision>> RevisionResolver::UndatedLabels(
    const std::string& project) {
  ASSIGN_OR_RETURN(auto stored, store_.All<v1::Revision>(Key(Table::kRevision, project)));
  std::erase_if(stored, [](const v1::Revision& one) {
    return one.kind() != v1::Revision::KIND_LABEL || one.has_date() || one.has_ordinal();
  });
  return stored;
}

absl::StatusOr<std::vector<v1::Revision>> RevisionResolver::History(const std::string& project,
                                                                    const std::string& branch) {
  RETURN_IF_ERROR(RequireProject(store_, project));
  ASSIGN_OR_RETURN(auto stored, store_.All<v1::Revision>(Key(Table::kRevision, project)));
  ASSIGN_OR_RETURN(const v1::Branch known, BranchNamed(store_, project, branch));
  for (v1::Revision& revision : stored) {
    if (known.main() && std::ranges::count(revision.branches(), "") > 0)
      revision.add_branches(known.name());
  }
  // A push from somebody's clone may have moved the mirror's branch since the watch saw it.
  ASSIGN_OR_RETURN(
      const std::vector<std::string> line,
      MirrorOf(project).FirstParents(known.tip().empty() ? known.name() : known.tip()));
  return InBranchOrder(stored, line, known.name());
}

}  // namespace perflab::controller
