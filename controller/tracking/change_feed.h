#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <string>

#include "absl/time/time.h"
#include "controller/store/store.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::controller {

// Tells analyzers what has changed, and which of them leads. It is kept in memory alone: after a
// restart, everything has changed. Each change is noted after it is stored.
// Safe to share between threads.
class ChangeFeed {
 public:
  explicit ChangeFeed(const Store& store);

  void NoteEverything(const std::string& project);
  void NoteResults(const std::string& project, const std::string& revision);
  void NoteJob(const v1::Job& ended);
  // Whatever else detection depends on: settings, mutes, branches and triage.
  void NoteSettings(const std::string& project);
  // What only filing depends on.
  void NoteAlerts(const std::string& project);

  absl::StatusOr<v1::Changes> Since(const v1::Cursor& cursor) const;

  v1::Leadership Lead(const v1::LeadRequest& request);
  // Aborted unless this analyzer leads.
  absl::Status RequireLeader(const std::string& analyzer) const;

  // Until the leader has seen all that has been noted of the project. Fails if none leads, if its
  // detection keeps failing, or once `cancelled`.
  absl::Status WaitForDetection(const std::string& project, const std::function<bool()>& cancelled);

 private:
  // The sequence number of the last change of each kind.
  struct Project {
    uint64_t any = 0;
    uint64_t detect = 0;
    uint64_t everything = 0;
    std::map<std::string, uint64_t> revisions;
  };

  struct Progress {
    uint64_t detected = 0;
    std::string problem;
  };

  void Note(const std::string& project, const std::function<void(Project&)>& stamp);

  const Store& store_;
  const uint64_t start_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  uint64_t sequence_ = 1;
  // By project. An analyzer of release 0.1.0 tells of all at once, under the empty name.
  std::map<std::string, Progress> progress_;
  std::map<std::string, Project> projects_;
  std::string leader_;
  absl::Time led_until_ = absl::InfinitePast();
};

}  // namespace perflab::controller
