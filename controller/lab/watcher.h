#pragma once

#include <future>
#include <map>
#include <optional>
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
  // What a watch's last poll found. A lane is one platform or pool, as a job without a revision.
  struct WatchState {
    v1::Watch watch;
    absl::Time due = absl::InfinitePast();  // The next poll.
    uint32_t failures = 0;                  // Of polls, in a row.
    int64_t period = 0;
    std::vector<std::string> commits;      // Newest first.
    std::vector<v1::Job> lanes;            // Those with work left before the next poll.
    std::map<std::string, bool> prebuilt;  // By URL.
  };

  struct Watched {
    WatchState state;
    std::future<absl::Status> turn;  // Last, since it refers to `state`.
  };

  static bool IsPollDue(const WatchState& state);
  absl::Status TakeTurn(v1::Branch branch, WatchState& state);
  absl::Status Advance(v1::Branch& branch, WatchState& state);
  absl::Status Poll(v1::Branch& branch, WatchState& state);
  absl::StatusOr<bool> SubmitIfDue(const v1::Job& lane, v1::Lane& progress, WatchState& state);
  absl::StatusOr<std::optional<std::string>> NextCommit(const v1::Job& lane, WatchState& state);
  absl::StatusOr<bool> IsPrebuilt(const v1::Job& lane, const std::string& commit,
                                  WatchState& state) const;
  absl::Status Fetch(const v1::ProjectConfig& config);
  absl::StatusOr<std::vector<std::string>> CommitsOf(const v1::Watch& watch);

  LabState& lab_;
  std::map<std::pair<std::string, std::string>, Watched> watched_;  // By project and branch.
};

}  // namespace perflab::controller
