#include "cli/project/project_file.h"

#include <re2/re2.h>
#include "absl/strings/str_replace.h"
#include "cli/command_line/console.h"
#include "config/parse.h"
#include "formats/syntax/source.h"
#include "common/git/git.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/text/escape.h"

namespace perflab::cli {
namespace {

// It holds commands to run, so the search never leaves the repository for a shared folder.
absl::StatusOr<std::filesystem::path> FindProjectFile() {
  if (std::filesystem::exists(kProjectFile)) return kProjectFile;
  std::filesystem::path folder = std::filesystem::current_path();
  const std::filesystem::path root = RepositoryRootOf(folder).value_or(folder);
  while (folder != root) {
    folder = folder.parent_path();
    if (std::filesystem::exists(folder / kProjectFile)) return folder / kProjectFile;
  }
  return NotFound("there is no ", kProjectFile,
                  " here; write one with `perflab init`, or name one with --config");
}

absl::StatusOr<std::string> FileUrlOf(const std::string& path) {
  const git::Git git(path);
  absl::StatusOr<std::string> root = git.Run({"rev-parse", "--show-toplevel"});
  if (!root.ok()) root = git.Run({"rev-parse", "--absolute-git-dir"});
  if (!root.ok()) return BadInput(path, " is not a git repository");
  return "file://" + absl::StrReplaceAll(*root, {{"%", "%25"}});
}

}  // namespace

std::optional<std::filesystem::path> RepositoryRootOf(const std::filesystem::path& folder) {
  for (auto root = folder; root.has_relative_path(); root = root.parent_path()) {
    if (std::filesystem::exists(root / ".git")) return root;
  }
  return std::nullopt;
}

absl::StatusOr<v1::ProjectConfig> LoadProject(const std::string& given) {
  ASSIGN_OR_RETURN(const std::filesystem::path path,
                   given.empty() ? FindProjectFile() : std::filesystem::path(given));
  ASSIGN_OR_RETURN(std::string bytes, system::ReadFile(path, system::kMiB));
  const formats::Source source(path.string(), bytes);
  RETURN_IF_ERROR(source.status());
  return config::ParseConfig(source.text(), path);
}

std::string PinnedName(const std::string& project, const std::string& name) {
  const absl::StatusOr<v1::ProjectConfig> config = LoadProject("");
  if (!config.ok() || config->project() != project || !config->repository().pushed()) return name;
  const git::Git git(config->repository().location());
  return git.HasTag(name) ? name : git.FindCommit(name).value_or(name);
}

void MakeLoadHere(v1::ProjectConfig& config) {
  for (v1::Suite& suite : *config.mutable_suites()) {
    if (suite.load_on().empty()) continue;
    suite.clear_load_on();
    Say("With --local, the load of ", text::Printable(suite.name()), " comes from this machine.");
  }
}

void NoteRemotes(v1::Repository& repository) {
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

absl::Status LetLabFetch(v1::ProjectConfig& config) {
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
