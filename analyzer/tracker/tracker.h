#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "analyzer/outlets/github.h"
#include "analyzer/tracker/detection.h"
#include "analyzer/tracker/investigator.h"

namespace perflab::analyzer {

// What an analyzer does on its own while it leads, until this object is destroyed. Detection,
// investigation and speaking to the outside each have a thread, so that a slow GitHub delays no
// alert.
class Tracker {
 public:
  // `lab_key` is the same for all of a lab's analyzers, and unknown outside the lab.
  Tracker(Library& library, std::string lab_key);
  ~Tracker();

 private:
  // Does one project's work, and says when it is next due if nothing changes.
  using Work = std::function<absl::StatusOr<absl::Time>(const std::string& project)>;

  void Bid(const std::stop_token& stop);
  void Follow(const std::stop_token& stop, bool detects, const Work& work);
  absl::StatusOr<absl::Time> Detect(const std::string& project);
  absl::StatusOr<absl::Time> Investigate(const std::string& project);
  absl::StatusOr<absl::Time> Speak(const std::string& project, const std::stop_token& stop);
  absl::Status SaveHealth(const std::string& project,
                          const std::function<void(v1::Health&)>& change);

  Library& library_;
  const Lab& lab_;
  const std::string lab_key_;
  std::map<std::string, Detection> detections_;        // Of the detecting thread.
  std::map<std::string, Investigator> investigators_;  // Of the investigating thread.
  std::map<std::string, GitHubMemory> github_;         // Of the speaking thread.
  std::mutex health_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  v1::Leadership leadership_;

  std::vector<std::jthread> threads_;
};

}  // namespace perflab::analyzer
