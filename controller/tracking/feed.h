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
class Feed {
 public:
  explicit Feed(const Store& store);

  void NoteEverything(const std::string& project);
  void NoteResults(const std::string& project, const std::string& revision);
  void NoteJob(const v1::Job& ended);
  // Whatever else detection depends on: settings, mutes, branches and triage.
  void NoteSettings(const std::string& project);
  // What only filing depends on.
  void NoteAlerts(const std::string& project);

  absl::StatusOr<v1::Changes> Since(const v1::Cursor& cursor) const;

  v1::Leadership Lead(const v1::LeadRequest& request);
  bool IsLeader(const std::string& analyzer) const;

  // Until the leader has seen all that has been noted. Fails if none leads, or once `cancelled`.
  absl::Status WaitForDetection(const std::function<bool()>& cancelled) const;

 private:
  // The sequence number of the last change of each kind.
  struct Project {
    uint64_t any = 0;
    uint64_t detect = 0;
    uint64_t everything = 0;
    std::map<std::string, uint64_t> revisions;
  };

  void Note(const std::string& project, const std::function<void(Project&)>& stamp);

  const Store& store_;
  const uint64_t start_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  uint64_t sequence_ = 1;
  uint64_t detected_ = 0;
  std::map<std::string, Project> projects_;
  std::string leader_;
  absl::Time led_until_ = absl::InfinitePast();
};

}  // namespace perflab::controller
