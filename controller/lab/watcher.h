#pragma once

#include <future>
#include <map>
#include <string>
#include <vector>

#include "controller/lab/lab_state.h"

namespace perflab::controller {

// Carries out the stored watches. What each platform has been given is known from the ids of the
// requests, so a crash neither skips a commit nor measures one twice.
class Watcher {
 public:
  explicit Watcher(LabState& lab) : lab_(lab) {}

  // Fetches the branch, so that a watch which cannot work is refused. Any thread may call it.
  absl::StatusOr<v1::Branch> Start(v1::Watch watch);

  // Looks for commits where that is due, and gives free platforms their next. Each watch takes
  // its turn on a thread of its own, and one that is still at its last is left alone, so a remote
  // that does not answer holds up no other. For one thread.
  absl::Status Tick();

  // Waits for the turns that are under way. Destroying the watcher does too.
  void Wait() const;

 private:
  // What was seen at a watch's last poll.
  struct Sighting {
    v1::Watch watch;
    absl::Time due = absl::InfinitePast();  // The next poll.
    uint32_t failures = 0;                  // Of polls, in a row.
    int64_t period = 0;
    std::vector<std::string> commits;      // Newest first.
    std::vector<v1::Job> lanes;            // Those that may have something to measure.
    std::map<std::string, bool> prebuilt;  // By URL.
  };

  struct Watched {
    Sighting seen;
    std::future<absl::Status> turn;  // Last, since it refers to `seen`.
  };

  static bool IsPollDue(const Sighting& seen);
  absl::Status TakeTurn(v1::Branch branch, Sighting& seen);
  absl::Status Advance(v1::Branch& branch, Sighting& seen);
  absl::Status Poll(v1::Branch& branch, Sighting& seen);
  absl::StatusOr<bool> Serve(const v1::Job& lane, v1::Lane& progress, Sighting& seen);
  absl::StatusOr<std::string> NextCommit(const v1::Job& lane, Sighting& seen);
  absl::StatusOr<bool> IsPrebuilt(const v1::Job& lane, const std::string& commit,
                                  Sighting& seen) const;
  absl::Status Fetch(const v1::ProjectConfig& config);
  absl::StatusOr<std::vector<std::string>> CommitsOf(const v1::Watch& watch);

  LabState& lab_;
  std::map<std::pair<std::string, std::string>, Watched> watched_;  // By project and branch.
};

}  // namespace perflab::controller
