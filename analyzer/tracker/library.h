#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <stop_token>

#include "analyzer/history/results.h"
#include "analyzer/report/public_site.h"
#include "analyzer/tracker/lab.h"
#include "common/output/page.h"
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// An analyzer's copy of each project's history, which follows the controller's changes.
// Safe to share between threads.
class Library {
  struct Shelf {
    std::mutex refreshing;
    std::shared_mutex reading;
    Results results;
    // Guarded by the library's mutex.
    bool all_stale = true;
    std::set<std::string> stale;
  };

 public:
  // A project as of now. Its results stay as they are while this object lives, so a thread must
  // hold only one at a time.
  class Project {
   public:
    const Results& results() const { return shelf_->results; }
    const v1::Tracked& tracked() const { return tracked_; }

   private:
    friend class Library;

    std::shared_ptr<Shelf> shelf_;
    std::shared_lock<std::shared_mutex> lock_;
    v1::Tracked tracked_;
  };

  // `stop` cuts short whatever is being read.
  Library(Lab lab, PublicSite site, std::stop_token stop)
      : lab_(std::move(lab)), site_(std::move(site)), stop_(std::move(stop)) {}

  const Lab& lab() const { return lab_; }

  absl::StatusOr<Project> Open(const std::string& name);
  absl::StatusOr<Line> LineOf(const Project& project, const std::string& branch) const;

  absl::StatusOr<v1::History> History(const v1::HistoryRequest& request);
  absl::StatusOr<v1::AlertReport> Report(const v1::Alert& alert, output::Style style);

 private:
  absl::StatusOr<std::shared_ptr<Shelf>> NoteChanges(const std::string& name);
  absl::Status Refresh(const v1::ProjectConfig& config, Shelf& shelf);

  const Lab lab_;
  const PublicSite site_;
  const std::stop_token stop_;
  std::mutex mutex_;
  v1::Cursor cursor_;
  std::map<std::string, std::shared_ptr<Shelf>> shelves_;
};

}  // namespace perflab::analyzer
