#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "controller/mirror/mirror.h"
#include "controller/store/store.h"
#include "perflab/v1/controller.pb.h"

namespace perflab::controller {

// Turns what users call a revision into its id, and puts revisions in order.
// Safe to share between threads.
class RevisionResolver {
 public:
  RevisionResolver(const Store& store, std::filesystem::path mirrors)
      : store_(store), folder_(std::move(mirrors)) {}

  // The mirror lasts as long as this object.
  Mirror& MirrorOf(const std::string& project);

  // Fetches what `run` needs, and fills in its arms, its suites' commits and its label commit.
  absl::Status ResolveRun(v1::Run& run);

  // A tag, else a stored label, else a commit of the mirror, else a stored hash that starts with
  // `name`.
  absl::StatusOr<v1::Revision> Resolve(const std::string& project, const std::string& name);

  // The revision's record as it should be after this import, which may make it a new label.
  absl::StatusOr<v1::Revision> ForImport(const v1::ImportTarget& target);

  // The stored revisions of a branch, newest first.
  absl::StatusOr<std::vector<v1::Revision>> History(const std::string& project,
                                                    const std::string& branch);

  // The stored labels that have no place on any branch, by name.
  absl::StatusOr<std::vector<v1::Revision>> UndatedLabels(const std::string& project);

 private:
  absl::StatusOr<std::optional<v1::Revision>> FindExactly(const std::string& project,
                                                          const std::string& name);

  const Store& store_;
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, Mirror> mirrors_;
};

}  // namespace perflab::controller
