#pragma once

#include "common/git/git.h"

namespace perflab::git {

struct Submodule {
  std::string path;
  std::string commit;
  std::string url;  // As .gitmodules gives it, so perhaps relative.
};

// The submodules that the commit's .gitmodules names, without their own submodules.
absl::StatusOr<std::vector<Submodule>> SubmodulesOf(const Git& git, const std::string& commit);

// Resolves "../lib.git" against the URL of the repository that holds the submodule.
std::string SubmoduleUrl(absl::string_view owner_url, absl::string_view url);

}  // namespace perflab::git
