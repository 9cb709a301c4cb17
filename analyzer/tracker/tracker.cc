#include "analyzer/tracker/tracker.h"

#include <atomic>
#include <condition_variable>
#include <list>

#include "absl/time/clock.h"
#include "analyzer/outlets/delivery.h"
#include "analyzer/outlets/code_host_outlet.h"
#include "analyzer/outlets/webhook.h"
#include "analyzer/tracker/detector.h"
#include "analyzer/tracker/investigator.h"
#include "analyzer/tracker/worker.h"
#include "common/system/log.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kBidTimeout = absl::Seconds(5);
constexpr absl::Duration kAfterFailure = absl::Seconds(1);
// Fewer may be no more than a restart of the controller.
constexpr uint32_t kFailuresForFault = 3;

}  // namespace

// One project's workers.
class Tracker::Project {
 public:
  Project(Library& library, const std::string& name, const std::string& lab_key)
      : lab_(library.lab()),
        name_(name),
        health_(lab_, name),
        detection_(library, name),
        investigator_(lab_, name) {
    Add("detection", std::bind_front(&Project::Detect, this));
    Add("investigation", std::bind_front(&Investigator::Run, &investigator_));
    outlets_.push_back(NewHostOutlet(config::CodeHost::Kind::kGitHub, library, lab_key));
    outlets_.push_back(NewHostOutlet(config::CodeHost::Kind::kGitLab, library, lab_key));
    outlets_.push_back(NewWebhook(library, health_));
    for (const std::unique_ptr<Outlet>& outlet : outlets_) {
      Add("the outbox of " + outlet->name(),
          [this, &own = *outlet] { return Deliver(own, lab_, name_, health_); });
    }
  }

  // The controller has had changes up to `cursor`. Detection need not see all kinds.
  void Wake(const v1::Cursor& cursor, bool detects) {
    if (detects) {
      const std::lock_guard lock(mutex_);
      cursor_ = cursor;
    }
    ++wakings_;
    for (Worker& worker : workers_) {
      if (detects || &worker != &workers_.front()) worker.Wake();
    }
  }

  void Tick() {
    for (Worker& worker : workers_) worker.Tick(absl::Now());
  }

  bool IsWorking() const { return std::ranges::any_of(workers_, &Worker::IsWorking); }
  // Not if it has been woken since that was found, as by a new project of the same name.
  bool IsDeleted() const { return deleted_at_ == wakings_; }

 private:
  void Add(const std::string& part, const Worker::Work& work) {
    // Unset at first, since an earlier leader may have left one.
    const auto shown = std::make_shared<std::optional<std::string>>();
    workers_.emplace_back(
        work, [this, part, shown](const absl::Status& outcome, uint32_t failures) {
          const uint64_t wakings = wakings_;
          if (absl::IsNotFound(outcome) && absl::IsNotFound(lab_.Tracked(name_).status())) {
            deleted_at_ = wakings;
            return;
          }
          if (failures == 1 && !absl::IsCancelled(outcome))
            system::Log(name_, ": ", outcome.message());
          if (!outcome.ok() && failures < kFailuresForFault) return;
          const std::string fault =
              outcome.ok() ? "" : absl::StrCat(part, " fails: ", outcome.message());
          if (*shown != fault && health_.SetFault(part, fault).ok()) *shown = fault;
        });
  }

  absl::StatusOr<absl::Time> Detect() {
    v1::LeadRequest progress;
    progress.set_analyzer(lab_.id());
    progress.set_project(name_);
    {
      const std::lock_guard lock(mutex_);
      *progress.mutable_detected() = cursor_;
    }
    absl::StatusOr<Silences> silences = detection_.Run();
    absl::Status done =
        silences.ok() ? health_.SetSilences(*std::move(silences)) : silences.status();
    detection_failures_ = done.ok() || absl::IsAborted(done) ? 0 : detection_failures_ + 1;
    if (!done.ok() && detection_failures_ < kFailuresForFault) return done;
    // Either way, so that whoever waits for it hears.
    if (!done.ok()) progress.set_problem(text::ValidUtf8(done.message()));
    done.Update(lab_.peer().Call(&TrackingStub::Lead, progress, kBidTimeout).status());
    if (!done.ok()) return done;
    return detection_.next_due();
  }

  const Lab& lab_;
  const std::string name_;
  Health health_;
  Detection detection_;
  uint32_t detection_failures_ = 0;
  Investigator investigator_;
  std::vector<std::unique_ptr<Outlet>> outlets_;
  std::mutex mutex_;
  v1::Cursor cursor_;
  std::atomic<uint64_t> wakings_ = 0;
  std::atomic<uint64_t> deleted_at_ = UINT64_MAX;
  std::list<Worker> workers_;  // Detection's is the first. Last, since they refer to the others.
};

Tracker::Tracker(Library& library, std::string lab_key)
    : library_(library),
      lab_(library.lab()),
      lab_key_(std::move(lab_key)),
      thread_(std::bind_front(&Tracker::Run, this)) {}

Tracker::~Tracker() {
  thread_ = {};
  projects_.clear();
  v1::LeadRequest resignation;
  resignation.set_analyzer(lab_.id());
  resignation.set_resign(true);
  lab_.peer().Call(&TrackingStub::Lead, resignation, kAfterFailure).IgnoreError();
}

void Tracker::Run(const std::stop_token& stop) {
  v1::LeadRequest bid;
  bid.set_analyzer(lab_.id());
  v1::Cursor seen;
  while (!stop.stop_requested()) {
    const std::unique_ptr<grpc::ClientContext> context = lab_.peer().NewContext(kBidTimeout);
    const std::stop_callback cancel(stop, [&] { context->TryCancel(); });
    // It returns within a second, and at once after a change.
    v1::Leadership answer;
    bool answered = TrackingStub(lab_.peer().channel()).Lead(context.get(), bid, &answer).ok();
    *bid.mutable_wait_after() = answer.cursor();
    const v1::Cursor& latest = answer.cursor();
    if (answer.leads() && (latest.start() != seen.start() || latest.sequence() > seen.sequence()))
      answered = WakeChanged(seen).ok();
    // Should it lead again, it starts from the beginning.
    const bool deposed = answered && !answer.leads();
    if (deposed) seen.Clear();
    std::erase_if(projects_, [&](const auto& one) {
      return (deposed || one.second->IsDeleted()) && !one.second->IsWorking();
    });
    for (const auto& [name, project] : projects_) {
      if (answer.leads()) project->Tick();
    }
    if (answered) continue;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, absl::ToChronoSeconds(kAfterFailure),
                                           [] { return false; });
  }
}

absl::Status Tracker::WakeChanged(v1::Cursor& seen) {
  ASSIGN_OR_RETURN(const v1::Changes changes,
                   lab_.peer().Call(&TrackingStub::GetChanges, seen, kBidTimeout));
  seen = changes.cursor();
  for (const v1::Changes::Project& changed : changes.projects()) {
    std::unique_ptr<Project>& project = projects_[changed.name()];
    const bool is_new = project == nullptr;
    if (is_new) project = std::make_unique<Project>(library_, changed.name(), lab_key_);
    project->Wake(seen, changed.detect() || is_new);
  }
  return absl::OkStatus();
}

}  // namespace perflab::analyzer
