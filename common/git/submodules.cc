#include "common/git/submodules.h"

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"

namespace perflab::git {

absl::StatusOr<std::vector<Submodule>> SubmodulesOf(const Git& git, const std::string& commit) {
  const std::string settings =
      git.Run({"config", "--null", "--list", "--no-includes", "--blob", commit + ":.gitmodules"})
          .value_or("");
  std::map<std::string, Submodule> by_name;
  for (const absl::string_view setting : absl::StrSplit(settings, '\0', absl::SkipEmpty())) {
    std::pair<absl::string_view, std::string> parts =
        absl::StrSplit(setting, absl::MaxSplits('\n', 1));
    if (absl::ConsumeSuffix(&parts.first, ".path")) {
      by_name[std::string(parts.first)].path = parts.second;
    } else if (absl::ConsumeSuffix(&parts.first, ".url")) {
      by_name[std::string(parts.first)].url = parts.second;
    }
  }
  std::vector<Submodule> submodules;
  if (by_name.empty()) return submodules;
  std::map<std::string, std::string> commits;
  ASSIGN_OR_RETURN(const std::string tree, git.Run({"ls-tree", "-r", "-z", "--full-tree", commit}));
  for (absl::string_view entry : absl::StrSplit(tree, '\0')) {
    if (!absl::ConsumePrefix(&entry, "160000 commit ")) continue;
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(entry, absl::MaxSplits('\t', 1));
    commits[parts.second] = parts.first;
  }
  for (auto& [name, submodule] : by_name) {
    if (!commits.contains(submodule.path)) continue;
    submodule.commit = commits[submodule.path];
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
