#include "controller/mirror/commit_kinds.h"

#include <re2/re2.h>
#include "absl/strings/str_cat.h"
#include "common/status/status.h"

namespace perflab::controller {
namespace {

// Of an entry that is a submodule both before and after.
constexpr const char* kSubmoduleModes = ":160000 160000 ";

bool IsDocument(const std::string& path) {
  static const RE2 document(
      R"x((?i)^"?(docs?|\.github)/|\.(md|rst|adoc)"?$|(^|/)(readme|license|copying|changelog|changes|news|authors|notes)(\.txt)?$)x");
  return RE2::PartialMatch(path, document);
}

}  // namespace

absl::Status ClassifyCommits(const git::Git& git, v1::Commits& line) {
  std::string pairs;
  for (const v1::Revision& commit : line.commits()) {
    if (!commit.parents().empty())
      absl::StrAppend(&pairs, commit.id(), " ", commit.parents(0), "\n");
  }
  ASSIGN_OR_RETURN(const std::string changes,
                   git.RunOnText({"diff-tree", "--stdin", "--always", "-r", "--no-renames",
                                  "--ignore-submodules=none"},
                                 pairs));
  struct Changed {
    std::string commit;
    bool documents = false;
    bool others = false;
    bool submodules = false;
  };
  // git prints each commit's hash, and then ":MODE MODE HASH HASH STATUS\tPATH" for each file.
  std::vector<Changed> commits;
  for (const std::string& change : git::Lines(changes)) {
    if (git::IsFullHash(change)) commits.push_back({.commit = change});
    if (commits.empty() || !change.starts_with(':')) continue;
    Changed& changed = commits.back();
    const bool is_document = IsDocument(change.substr(change.find('\t') + 1));
    changed.documents |= is_document;
    changed.others |= !is_document;
    changed.submodules |= change.starts_with(kSubmoduleModes);
  }
  for (const Changed& changed : commits) {
    if (!changed.others && changed.documents) line.add_documents(changed.commit);
    if (!changed.others && !changed.documents) line.add_empty(changed.commit);
    if (changed.submodules) line.add_rolls(changed.commit);
  }
  return absl::OkStatus();
}

}  // namespace perflab::controller
