#include "controller/tracking/change_feed.h"

#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "controller/store/records.h"

namespace perflab::controller {
namespace {

constexpr absl::Duration kLeaderLease = absl::Seconds(10);
constexpr std::chrono::seconds kLongestFeedWait(1);

}  // namespace

ChangeFeed::ChangeFeed(const Store& store)
    : store_(store), start_(absl::ToUnixNanos(absl::Now())) {}

void ChangeFeed::Note(const std::string& project, const std::function<void(Project&)>& stamp) {
  const std::lock_guard lock(mutex_);
  projects_[project].any = ++sequence_;
  stamp(projects_[project]);
  changed_.notify_all();
}

void ChangeFeed::NoteEverything(const std::string& project) {
  Note(project, [](Project& noted) {
    noted.detect = noted.any;
    noted.everything = noted.any;
    noted.revisions.clear();
  });
}

void ChangeFeed::NoteResults(const std::string& project, const std::string& revision) {
  Note(project, [&](Project& noted) {
    noted.detect = noted.any;
    noted.revisions[revision] = noted.any;
  });
}

void ChangeFeed::NoteJob(const v1::Job& ended) {
  const absl::StatusOr<v1::Run> run = LoadRun(store_, ended.run_id());
  if (!run.ok()) return NoteEverything(ended.project());
  if (run->purpose() != v1::PURPOSE_ROUTINE) return NoteAlerts(ended.project());
  NoteResults(ended.project(), run->request().arms(0).revision().id());
}

void ChangeFeed::NoteSettings(const std::string& project) {
  Note(project, [](Project& noted) { noted.detect = noted.any; });
}

void ChangeFeed::NoteAlerts(const std::string& project) {
  Note(project, [](Project&) {});
}

absl::StatusOr<v1::Changes> ChangeFeed::Since(const v1::Cursor& cursor) const {
  const std::lock_guard lock(mutex_);
  v1::Changes changes;
  changes.mutable_cursor()->set_start(start_);
  changes.mutable_cursor()->set_sequence(sequence_);
  if (cursor.start() != start_) {
    ASSIGN_OR_RETURN(const auto all, store_.All<v1::Project>(Key(Table::kProject)));
    for (const v1::Project& project : all) {
      v1::Changes::Project& changed = *changes.add_projects();
      changed.set_name(project.name());
      changed.set_everything(true);
      changed.set_detect(true);
    }
    return changes;
  }
  for (const auto& [name, project] : projects_) {
    if (project.any <= cursor.sequence()) continue;
    v1::Changes::Project& changed = *changes.add_projects();
    changed.set_name(name);
    changed.set_everything(project.everything > cursor.sequence());
    changed.set_detect(project.detect > cursor.sequence());
    for (const auto& [revision, sequence] : project.revisions) {
      if (sequence > cursor.sequence() && !changed.everything()) changed.add_revisions(revision);
    }
  }
  return changes;
}

v1::Leadership ChangeFeed::Lead(const v1::LeadRequest& request) {
  std::unique_lock lock(mutex_);
  if (leader_ == request.analyzer() || led_until_ < protocol::SteadyNow()) {
    leader_ = request.analyzer();
    led_until_ = request.resign() ? absl::InfinitePast() : protocol::SteadyNow() + kLeaderLease;
    if (request.detected().start() == start_) {
      Progress& progress = progress_[request.project()];
      progress.problem = request.problem();
      if (progress.problem.empty())
        progress.detected = std::max(progress.detected, request.detected().sequence());
      changed_.notify_all();
    }
  }
  changed_.wait_for(lock, kLongestFeedWait, [&] {
    return request.wait_after().start() != start_ || request.wait_after().sequence() < sequence_;
  });
  v1::Leadership answer;
  answer.set_leads(leader_ == request.analyzer() && !request.resign());
  answer.mutable_cursor()->set_start(start_);
  answer.mutable_cursor()->set_sequence(sequence_);
  return answer;
}

absl::Status ChangeFeed::RequireLeader(const std::string& analyzer) const {
  const std::lock_guard lock(mutex_);
  if (leader_ == analyzer && led_until_ >= protocol::SteadyNow()) return absl::OkStatus();
  return absl::AbortedError("this analyzer does not lead");
}

absl::Status ChangeFeed::WaitForDetection(const std::string& project,
                                          const std::function<bool()>& cancelled) {
  std::unique_lock lock(mutex_);
  // Every project is looked at once after the controller starts.
  const uint64_t wanted = std::max<uint64_t>(projects_[project].detect, 1);
  const Progress& own = progress_[project];
  const Progress& all = progress_[""];
  const auto has_caught_up = [&] { return std::max(own.detected, all.detected) >= wanted; };
  const absl::Time asked = protocol::SteadyNow();
  while (!changed_.wait_for(lock, kLongestFeedWait, has_caught_up)) {
    if (!own.problem.empty())
      return Failure("detection fails for this project: ", own.problem,
                     "; --no-wait lists the alerts so far");
    if (cancelled()) return absl::CancelledError("the caller went away");
    if (std::max(asked, led_until_) + kLeaderLease > protocol::SteadyNow()) continue;
    return absl::FailedPreconditionError(
        "no analyzer is detecting changes; start `perflab analyzer`, or give --no-wait");
  }
  return absl::OkStatus();
}

}  // namespace perflab::controller
