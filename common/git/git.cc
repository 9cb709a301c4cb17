#include "common/git/git.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/process.h"
#include "common/text/escape.h"

namespace perflab::git {
namespace {

constexpr size_t kSha1Digits = 40;
constexpr size_t kSha256Digits = 64;

}  // namespace

absl::StatusOr<std::string> Git::RunOnFile(std::vector<std::string> arguments,
                                           const std::filesystem::path& input) const {
  const std::string verb = arguments.front();
  arguments.insert(arguments.begin(), {"git", "-C", directory_.string()});
  system::SpawnOptions spawn{.arguments = std::move(arguments)};
  // Inside a git hook these would point every command at the hook's repository.
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ATTR_SOURCE"}) {
    spawn.environment[name] = std::nullopt;
  }
  spawn.environment["GIT_TERMINAL_PROMPT"] = "0";
  for (const auto& [name, value] : environment_) spawn.environment[name] = value;

  ASSIGN_OR_RETURN(system::Captured git,
                   system::Capture(std::move(spawn), timeout_, input, give_up_));
  if (git.exit_status != 0) {
    const std::string message = text::PrintableLines(absl::StripAsciiWhitespace(git.err));
    return Failure(
        "git ", verb, ": ",
        message.empty() ? absl::StrCat("it ended with status ", git.exit_status) : message);
  }
  absl::StripTrailingAsciiWhitespace(&git.out);
  return std::move(git.out);
}

absl::StatusOr<std::string> Git::Run(std::vector<std::string> arguments) const {
  return RunOnFile(std::move(arguments), {});
}

absl::StatusOr<std::string> Git::RunOnText(std::vector<std::string> arguments,
                                           absl::string_view input) const {
  ASSIGN_OR_RETURN(const system::TempFolder folder, system::TempFolder::Create());
  RETURN_IF_ERROR(system::WriteFile(folder.path() / "input", input));
  return RunOnFile(std::move(arguments), folder.path() / "input");
}

std::optional<std::string> Git::FindCommit(absl::string_view name) const {
  const auto hash = Run(
      {"rev-parse", "--verify", "--quiet", "--end-of-options", absl::StrCat(name, "^{commit}")});
  if (!hash.ok() || !IsFullHash(*hash)) return std::nullopt;
  return *hash;
}

bool Git::HasTag(absl::string_view name) const {
  return Run({"show-ref", "--verify", "--quiet", absl::StrCat("refs/tags/", name)}).ok();
}

absl::StatusOr<std::vector<std::string>> Git::ExistingObjects(
    const std::vector<std::string>& hashes, const std::string& type) const {
  std::vector<std::string> present;
  if (hashes.empty()) return present;
  ASSIGN_OR_RETURN(const std::string found,
                   RunOnText({"cat-file", "--batch-check=%(objectname) %(objecttype)"},
                             absl::StrJoin(hashes, "\n") + "\n"));
  for (const std::string& line : Lines(found)) {
    if (absl::EndsWith(line, " " + type)) present.push_back(line.substr(0, line.find(' ')));
  }
  return present;
}

bool IsFullHash(absl::string_view text) {
  return (text.size() == kSha1Digits || text.size() == kSha256Digits) &&
         std::ranges::all_of(text, absl::ascii_isxdigit);
}

std::string ObjectFormatOf(absl::string_view full_hash) {
  return full_hash.size() == kSha256Digits ? "sha256" : "sha1";
}

std::vector<std::string> Lines(absl::string_view output) {
  return absl::StrSplit(output, '\n', absl::SkipEmpty());
}

}  // namespace perflab::git
