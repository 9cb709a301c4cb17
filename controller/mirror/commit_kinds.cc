#include "controller/mirror/commit_kinds.h"

#include <re2/re2.h>
#include "absl/strings/str_cat.h"
#include "common/status/status.h"

namespace perflab::controller {
namespace {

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
  struct Kinds {
    bool documents = false;
    bool others = false;
    bool submodules = false;
  };
  std::vector<std::pair<std::string, Kinds>> commits;
  for (const std::string& change : git::Lines(changes)) {
    if (git::IsFullHash(change)) commits.emplace_back(change, Kinds());
    if (commits.empty() || !change.starts_with(':')) continue;
    Kinds& kinds = commits.back().second;
    (IsDocument(change.substr(change.find('\t') + 1)) ? kinds.documents : kinds.others) = true;
    kinds.submodules = kinds.submodules || change.starts_with(":160000 160000 ");
  }
  for (const auto& [id, kinds] : commits) {
    if (!kinds.others) *(kinds.documents ? line.add_documents() : line.add_empty()) = id;
    if (kinds.submodules) line.add_rolls(id);
  }
  return absl::OkStatus();
}

}  // namespace perflab::controller
