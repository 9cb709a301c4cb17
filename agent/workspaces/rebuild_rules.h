// When a build tool can be trusted to bring an earlier build up to date. No I/O.
//
// Tools rebuild what depends on an edited source file. They do not all notice an edited header, new
// flags, a changed default, or a file that came or went. So only plain edits are left to them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "perflab/v1/store.pb.h"

namespace perflab::agent {

// Paths of files, from the workspace.
struct SourceChanges {
  size_t size() const { return edited.size() + added.size() + removed.size() + replaced.size(); }

  std::vector<std::string> edited;
  std::vector<std::string> added;
  std::vector<std::string> removed;
  std::vector<std::string> replaced;  // By another kind of thing, or by a link to elsewhere.
};

// Empty if the earlier build will do to start from.
std::optional<std::string> WhyStartClean(const SourceChanges& changes,
                                         const v1::BuildRecord& earlier);

}  // namespace perflab::agent
