#pragma once

#include <functional>
#include <mutex>
#include <string>

#include "controller/tracking/change_feed.h"

namespace perflab::controller {

// Projects' settings, watches, mutes and health. Safe to share between threads.
class TrackedProjects {
 public:
  TrackedProjects(Store& store, ChangeFeed& feed) : store_(store), feed_(feed) {}

  absl::StatusOr<v1::Tracked> Get(const std::string& project) const;
  absl::StatusOr<v1::Outlets> OutletsOf(const std::string& project) const;

  absl::Status Configure(const v1::ProjectConfig& config, const std::string& actor);
  // Keeps it as Tracked.submitted_config.
  absl::Status SaveSubmitted(const v1::ProjectConfig& config);
  absl::Status SetMute(const v1::Mute& mute);
  absl::Status SaveHealth(const v1::Health& health);
  absl::Status FinishPullRequest(const v1::PendingPullRequest& finished);
  // The project must exist.
  absl::Status SaveCommentRequests(const std::string& project, const v1::CommentRequests& requests);

  // `watch` has been checked, and names its branch.
  absl::StatusOr<v1::Branch> StartWatch(const v1::Watch& watch, const std::string& tip);
  absl::StatusOr<v1::Branch> StopWatch(const v1::StopWatchRequest& request,
                                       const std::string& actor);

  // Stores the tip, problem and lanes of `progress`, unless its watch has since changed.
  absl::Status SaveProgress(const v1::Branch& progress);

 private:
  Store& store_;
  ChangeFeed& feed_;
  std::mutex mutex_;
};

}  // namespace perflab::controller
