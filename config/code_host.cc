#include "config/code_host.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/protocol/time.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "config/settings.h"

namespace perflab::config {
namespace {

constexpr absl::Duration kDefaultHostPoll = absl::Minutes(1);
constexpr const char* kGitLabApiPath = "/api/v4";

CodeHost HostFrom(CodeHost::Kind kind, const auto& table) {
  return {kind, table.repository(), table.issues().empty() ? table.repository() : table.issues(),
          table.api(), protocol::DurationOr(table.poll(), kDefaultHostPoll)};
}

bool IsPathPart(absl::string_view part) { return text::IsMadeOf(part, "-_."); }

absl::Status CheckRepositoryPath(CodeHost::Kind kind, const std::string& path) {
  const std::vector<absl::string_view> parts = absl::StrSplit(path, '/');
  const bool plain = parts.size() >= 2 && std::ranges::all_of(parts, IsPathPart);
  if (kind == CodeHost::Kind::kGitHub) {
    if (plain && parts.size() == 2 && !absl::StrContains(parts[0], '.')) return absl::OkStatus();
    return BadInput(text::Quoted(path), " is not a GitHub repository; write ",
                    R"(repository = "owner/name" in [github])");
  }
  if (plain && !path.ends_with(".git") && std::ranges::count(parts, "-") == 0)
    return absl::OkStatus();
  return BadInput(text::Quoted(path), " is not a GitLab project; write ",
                  R"(repository = "group/name" or "group/subgroup/name" in [gitlab])");
}

}  // namespace

std::optional<CodeHost> CodeHostOf(const v1::Settings& settings) {
  if (settings.has_github()) return HostFrom(CodeHost::Kind::kGitHub, settings.github());
  if (settings.has_gitlab()) return HostFrom(CodeHost::Kind::kGitLab, settings.gitlab());
  return std::nullopt;
}

absl::Status CheckCodeHost(const v1::Settings& settings) {
  if (settings.has_github() && settings.has_gitlab())
    return BadInput("a project has one code host; keep either [github] or [gitlab]");
  const std::optional<CodeHost> host = CodeHostOf(settings);
  if (!host) return absl::OkStatus();
  RETURN_IF_ERROR(CheckRepositoryPath(host->kind, host->repository));
  RETURN_IF_ERROR(CheckRepositoryPath(host->kind, host->issues));
  const bool github = host->kind == CodeHost::Kind::kGitHub;
  if (IsWebUrl(host->api) && (github || host->api.ends_with(kGitLabApiPath)))
    return absl::OkStatus();
  return BadInput(R"("api" is a URL such as )", github ? R"("https://github.example.com/api/v3")"
                                                       : R"("https://gitlab.example.com/api/v4")");
}

std::string NameOf(CodeHost::Kind kind) {
  return kind == CodeHost::Kind::kGitHub ? "GitHub" : "GitLab";
}

std::string WebUrlOf(const CodeHost& host) {
  if (host.kind == CodeHost::Kind::kGitLab)
    return absl::StrCat(absl::StripSuffix(host.api, kGitLabApiPath), "/", host.repository, "/-");
  return absl::StrCat(
      absl::StrReplaceAll(absl::StripSuffix(host.api, "/api/v3"), {{"://api.", "://"}}), "/",
      host.repository);
}

}  // namespace perflab::config
