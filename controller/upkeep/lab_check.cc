#include "controller/upkeep/lab_check.h"

#include <memory>
#include <vector>

#include "controller/upkeep/check.h"

namespace perflab::controller {

absl::StatusOr<CommitsByProject> NeededCommits(const Store& store) {
  CommitsByProject commits;
  RETURN_IF_ERROR(
      store.Scan<v1::Run>(Key(Table::kRun), "", [&](absl::string_view, const v1::Run& run) {
        for (const v1::Arm& arm : run.request().arms()) {
          if (arm.revision().kind() != v1::Revision::KIND_LABEL &&
              git::IsFullHash(arm.revision().id()))
            commits[run.request().config().project()].insert(arm.revision().id());
        }
        return true;
      }));
  ASSIGN_OR_RETURN(const auto branches, store.All<v1::Branch>(Key(Table::kBranch)));
  for (const v1::Branch& branch : branches) {
    if (!branch.tip().empty())
      commits[branch.watch().request().config().project()].insert(branch.tip());
  }
  return commits;
}

absl::StatusOr<v1::CheckResponse> CheckLab(LabState& lab) {
  const std::unique_ptr<Engine> snapshot = lab.engine->Snapshot();
  v1::CheckResponse found = CheckRecords(Store(*snapshot));
  const auto note = [&](const absl::Status& status) {
    if (!status.ok()) found.add_problems(std::string(status.message()));
  };
  note(lab.engine->VerifyChecksums());
  // What is unreadable has been noted.
  auto commits = NeededCommits(Store(*snapshot)).value_or(CommitsByProject());
  for (const v1::Project& project :
       lab.store.All<v1::Project>(Key(Table::kProject)).value_or(std::vector<v1::Project>())) {
    note(WithContext("the mirror of " + project.name(),
                     lab.revisions.MirrorOf(project.name()).Check(commits[project.name()])));
  }
  return found;
}

}  // namespace perflab::controller
