#include "cli/project/project_file.h"

#include "cli/command_line/console.h"
#include "common/git/git.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/text/escape.h"
#include "config/parse.h"
#include "formats/syntax/source.h"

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

std::string ResolveLocally(const std::string& project, const std::string& name) {
  const absl::StatusOr<v1::ProjectConfig> config = LoadProject("");
  if (!config.ok() || config->project() != project || !config->repository().pushed()) return name;
  const git::Git git(config->repository().location());
  return git.HasTag(name) ? name : git.FindCommit(name).value_or(name);
}

void GenerateLoadLocally(v1::ProjectConfig& config) {
  for (v1::Suite& suite : *config.mutable_suites()) {
    if (suite.load_on().empty()) continue;
    suite.clear_load_on();
    Say("With --local, the load of ", text::Printable(suite.name()), " comes from this machine.");
  }
}

}  // namespace perflab::cli
