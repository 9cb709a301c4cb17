#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/git/git.h"
#include "perflab/v1/controller.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {

// One project's bare git repository, made when it is first written to. It also holds the commits of
// the project's suites. Safe to share between threads.
class Mirror {
 public:
  // More of git's environment, for private repositories.
  using Logins = std::map<std::string, std::string>;

  explicit Mirror(const std::filesystem::path& folder);

  const git::Git& git() const { return git_; }

  // Makes fetches give up for as long as it lives. So does a request to stop the process.
  class Interruption {
   public:
    explicit Interruption(Mirror& mirror) : mirror_(mirror) { ++mirror_.interruptions_; }
    Interruption(const Interruption&) = delete;
    ~Interruption() { --mirror_.interruptions_; }

   private:
    Mirror& mirror_;
  };

  // Neither of the next two waits for a remote. A mirror that is yet to be made has nothing to
  // copy.
  absl::Status CopyInto(const std::filesystem::path& folder);
  absl::Status Check(const std::set<std::string>& needed_commits);

  absl::Status Delete();

  // Brings branches, tags and HEAD up to date with the project's repository.
  absl::Status FetchProject(const std::string& url, const Logins& logins);

  // Fetches one branch, tag or full hash of another repository, and returns its commit.
  absl::StatusOr<std::string> FetchOne(const std::string& url, const std::string& revision,
                                       const Logins& logins);

  absl::Status Receive(const v1::Push& push, const std::filesystem::path& pack);

  // Protects a commit from garbage collection, whatever happens to its branch.
  absl::Status Keep(const std::string& commit);

  // Does nothing if the mirror has no branch of that name.
  absl::Status MoveBranch(const std::string& name, const std::string& commit);

  // Takes full hashes. A commit precedes itself.
  bool Precedes(const std::string& ancestor, const std::string& commit) const;

  absl::StatusOr<std::vector<std::string>> RecentCommits() const;

  // The ids of its newest 10,000 tags.
  std::vector<std::string> TagObjects() const;

  // The commit that `name` stands for, if any.
  std::optional<v1::Revision> Find(const std::string& name) const;

  // The first-parent line from `branch` (or HEAD), newest first. Empty if there is no such branch.
  absl::StatusOr<std::vector<std::string>> FirstParents(const std::string& branch) const;

  absl::StatusOr<v1::Commits> Range(const v1::ListCommitsRequest& request) const;

  // The last `most` commits after `base`, up to `last`, with merged ones. Parents come first.
  absl::StatusOr<std::vector<v1::Revision>> Between(const std::string& base,
                                                    const std::string& last, size_t most) const;

  // Runs `git fast-import`, and gives what it printed.
  absl::StatusOr<std::string> Import(const std::string& script);

  // Writes a commit's files as a gzipped tar, the same however this host's git is set up.
  absl::Status Archive(const std::string& commit, const std::filesystem::path& to) const;

 private:
  bool Exists() const;
  absl::Status Create(const std::string& object_format);
  absl::Status Borrow(const std::string& objects);
  absl::Status UpdateShallow(const v1::Push& push);
  absl::Status UpdateRefs(const v1::Push& push);
  // Needs `fetching_`. Gives the branch that the remote's HEAD names, or nothing.
  absl::StatusOr<std::string> Fetch(const std::string& url, const Logins& logins,
                                    std::vector<std::string> arguments);

  git::Git git_;
  // Held while a remote is waited for, and taken first. A fetch only adds objects, and then moves
  // refs.
  std::mutex fetching_;
  // Held for local work alone, and for all that removes objects.
  std::recursive_mutex writing_;
  std::atomic<int> interruptions_ = 0;
};

}  // namespace perflab::controller
