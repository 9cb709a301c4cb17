// A project's [github] or [gitlab] table, whichever it has.
#pragma once

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "perflab/v1/settings.pb.h"

namespace perflab::config {

struct CodeHost {
  enum class Kind : uint8_t { kGitHub, kGitLab };

  Kind kind;
  std::string repository;
  std::string issues;  // The repository of the issues, also if it is that of the code.
  std::string api;
  absl::Duration poll;
};

std::optional<CodeHost> CodeHostOf(const v1::Settings& settings);

absl::Status CheckCodeHost(const v1::Settings& settings);

// "GitHub" or "GitLab".
std::string NameOf(CodeHost::Kind kind);

// The page under which "/commit/HASH" and "/compare/HASH...HASH" are.
std::string WebUrlOf(const CodeHost& host);

}  // namespace perflab::config
