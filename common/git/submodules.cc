#include "common/git/submodules.h"

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"

namespace perflab::git {
namespace {

// The paths and URLs in a commit's .gitmodules, by each submodule's name.
std::map<std::string, Submodule> ReadGitmodules(const Git& git, const std::string& commit) {
  const std::string settings =
      git.Run({"config", "--null", "--list", "--no-includes", "--blob", commit + ":.gitmodules"})
          .value_or("");
  std::map<std::string, Submodule> by_name;
  for (const absl::string_view setting : absl::StrSplit(settings, '\0', absl::SkipEmpty())) {
    auto [key, value] = std::pair<absl::string_view, std::string>(
        absl::StrSplit(setting, absl::MaxSplits('\n', 1)));
    if (absl::ConsumeSuffix(&key, ".path")) {
      by_name[std::string(key)].path = value;
    } else if (absl::ConsumeSuffix(&key, ".url")) {
      by_name[std::string(key)].url = value;
    }
  }
  return by_name;
}

// The commits that a commit's tree links to, by path.
absl::StatusOr<std::map<std::string, std::string>> LinkedCommits(const Git& git,
                                                                 const std::string& commit) {
  ASSIGN_OR_RETURN(const std::string tree, git.Run({"ls-tree", "-r", "-z", "--full-tree", commit}));
  std::map<std::string, std::string> commits;
  for (absl::string_view entry : absl::StrSplit(tree, '\0')) {
    if (!absl::ConsumePrefix(&entry, "160000 commit ")) continue;
    const auto [hash, path] =
        std::pair<std::string, std::string>(absl::StrSplit(entry, absl::MaxSplits('\t', 1)));
    commits[path] = hash;
  }
  return commits;
}

}  // namespace

absl::StatusOr<std::vector<Submodule>> SubmodulesOf(const Git& git, const std::string& commit) {
  std::map<std::string, Submodule> by_name = ReadGitmodules(git, commit);
  std::vector<Submodule> submodules;
  if (by_name.empty()) return submodules;
  ASSIGN_OR_RETURN(const auto commits, LinkedCommits(git, commit));
  for (auto& [name, submodule] : by_name) {
    if (!commits.contains(submodule.path)) continue;
    submodule.commit = commits.at(submodule.path);
    submodules.push_back(std::move(submodule));
  }
  return submodules;
}

std::string SubmoduleUrl(absl::string_view owner_url, absl::string_view url) {
  if (!absl::StartsWith(url, "../") && !absl::StartsWith(url, "./")) return std::string(url);
  if (owner_url.empty()) return "";
  owner_url = absl::StripSuffix(owner_url, "/");
  char separator = '/';
  while (absl::ConsumePrefix(&url, "./") || absl::StartsWith(url, "../")) {
    if (!absl::ConsumePrefix(&url, "../")) continue;
    const size_t last = owner_url.find_last_of("/:");
    if (last == absl::string_view::npos) return "";
    separator = owner_url[last];
    owner_url = owner_url.substr(0, last);
  }
  return absl::StrCat(owner_url, std::string(1, separator), url);
}

}  // namespace perflab::git
