#pragma once

#include <optional>

#include "common/git/git.h"
#include "common/git/submodules.h"
#include "common/system/files.h"
#include "perflab/v1/controller.pb.h"

namespace perflab::cli {

// The name of whatever is in the working tree, committed or not.
constexpr absl::string_view kWorkingTree = ".";

// A git repository on this machine. It is only read: new objects go to a temporary folder.
class Checkout {
 public:
  static absl::StatusOr<Checkout> Open(const std::filesystem::path& location);

  // Empty if git does not know the name.
  absl::StatusOr<std::optional<v1::Revision>> Find(const std::string& name) const;

  // Those of the commit whose repository is checked out here, each with that folder as its path.
  absl::StatusOr<std::vector<git::Submodule>> PresentSubmodules(const std::string& commit) const;

  // An error if a submodule has uncommitted changes, which a snapshot would leave out.
  absl::Status RequireCleanSubmodules() const;

  // Adds the branches, the tags and HEAD.
  absl::Status DescribeRefs(v1::Push& push) const;

  // Packs the commits of `push` and their tags, less what the mirror has, and adds where their
  // history is cut off, or else where it can be read. The path is empty if there is nothing to
  // send.
  absl::StatusOr<std::filesystem::path> Pack(const v1::Mirror& mirror, bool with_history,
                                             v1::Push& push) const;

 private:
  Checkout(system::TempFolder scratch, git::Git git, std::filesystem::path objects,
           std::filesystem::path shallow_file)
      : scratch_(std::move(scratch)),
        git_(std::move(git)),
        objects_(std::move(objects)),
        shallow_file_(std::move(shallow_file)) {}

  absl::StatusOr<v1::Revision> Snapshot() const;
  absl::StatusOr<std::string> TagsToSend(const v1::Mirror& mirror, const v1::Push& push) const;

  system::TempFolder scratch_;
  git::Git git_;
  std::filesystem::path objects_;
  std::filesystem::path shallow_file_;
};

}  // namespace perflab::cli
