#include "cli/project/repository_urls.h"

#include <re2/re2.h>

#include "absl/strings/str_replace.h"
#include "common/git/git.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::cli {
namespace {

absl::StatusOr<std::string> FileUrlOf(const std::string& path) {
  const git::Git git(path);
  absl::StatusOr<std::string> root = git.Run({"rev-parse", "--show-toplevel"});
  if (!root.ok()) root = git.Run({"rev-parse", "--absolute-git-dir"});
  if (!root.ok()) return BadInput(path, " is not a git repository");
  return "file://" + absl::StrReplaceAll(*root, {{"%", "%25"}});
}

}  // namespace

void AddRemotes(v1::Repository& repository) {
  // Viewers can read a run's config, and CI systems write their token into the origin's URL.
  static const RE2 login("(?i)^(https?://)[^/]*@");
  static const RE2 other_secret("[?]|://[^/@]*:[^/]*@");
  const absl::StatusOr<std::string> clone = FileUrlOf(repository.location());
  if (!clone.ok()) return;
  repository.add_remotes(text::ValidUtf8(*clone));
  absl::StatusOr<std::string> origin =
      git::Git(repository.location()).Run({"config", "--get", "remote.origin.url"});
  if (!origin.ok()) return;
  RE2::Replace(&*origin, login, R"(\1)");
  if (!RE2::PartialMatch(*origin, other_secret)) repository.add_remotes(text::ValidUtf8(*origin));
}

absl::Status UseFileUrls(v1::ProjectConfig& config) {
  std::vector<v1::Repository*> repositories;
  if (config.has_repository()) repositories.push_back(config.mutable_repository());
  for (v1::Suite& suite : *config.mutable_suites()) {
    if (suite.has_repository()) repositories.push_back(suite.mutable_repository());
  }
  for (v1::Repository* repository : repositories) {
    if (!repository->pushed()) continue;
    ASSIGN_OR_RETURN(*repository->mutable_location(), FileUrlOf(repository->location()));
    repository->clear_pushed();
  }
  return absl::OkStatus();
}

}  // namespace perflab::cli
