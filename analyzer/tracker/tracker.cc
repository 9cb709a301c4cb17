#include "analyzer/tracker/tracker.h"

#include <atomic>
#include <condition_variable>
#include <list>

#include "absl/time/clock.h"
#include "analyzer/controller_client/errors.h"
#include "analyzer/outlets/delivery.h"
#include "analyzer/outlets/outlet_list.h"
#include "analyzer/tracker/detector.h"
#include "analyzer/tracker/investigator.h"
#include "analyzer/tracker/worker.h"
#include "common/system/log.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kLeadTimeout = absl::Seconds(5);
constexpr absl::Duration kPauseAfterFailure = absl::Seconds(1);
// Fewer may be no more than a restart of the controller.
constexpr uint32_t kFailuresForFault = 3;

void SleepUnlessStopped(absl::Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, absl::ToChronoSeconds(duration),
                                         [] { return false; });
}

}  // namespace

// One project's workers.
class Tracker::Project {
 public:
  Project(HistoryReader& history_reader, const std::string& name, const std::string& lab_key)
      : controller_(history_reader.controller()),
        name_(name),
        health_(controller_, name),
        detector_(history_reader, name),
        investigator_(controller_, name) {
    AddWorker("detection", std::bind_front(&Project::Detect, this));
    AddWorker("investigation", std::bind_front(&Investigator::Run, &investigator_));
    outlets_ = NewOutlets({history_reader, health_, lab_key});
    for (const std::unique_ptr<Outlet>& outlet : outlets_) {
      AddWorker("the outbox of " + outlet->name(),
                [this, &own = *outlet] { return Deliver(own, controller_, name_, health_); });
    }
  }

  // The controller has had changes up to `cursor`. Detection need not see all kinds.
  void Wake(const v1::Cursor& cursor, bool detects) {
    if (detects) {
      const std::lock_guard lock(mutex_);
      cursor_ = cursor;
    }
    ++wake_count_;
    for (Worker& worker : workers_) {
      if (detects || &worker != &workers_.front()) worker.Wake();
    }
  }

  void Tick() {
    for (Worker& worker : workers_) worker.Tick(absl::Now());
  }

  bool IsWorking() const { return std::ranges::any_of(workers_, &Worker::IsWorking); }
  // Not if it has been woken since that was found, as by a new project of the same name.
  bool IsDeleted() const { return wake_count_at_deletion_ == wake_count_; }

 private:
  void AddWorker(const std::string& work_name, const Worker::Work& work) {
    // Unset at first, since an earlier leader may have left a fault.
    const auto shown_fault = std::make_shared<std::optional<std::string>>();
    workers_.emplace_back(
        work, [this, work_name, shown_fault](const absl::Status& outcome, uint32_t failures) {
          ReportOutcome(work_name, outcome, failures, *shown_fault);
        });
  }

  // Logs a worker's first failure, and shows a lasting one in the project's health.
  void ReportOutcome(const std::string& work_name, const absl::Status& outcome, uint32_t failures,
                     std::optional<std::string>& shown_fault) {
    const uint64_t wake_count = wake_count_;
    if (absl::IsNotFound(outcome) && IsUnknownToController()) {
      wake_count_at_deletion_ = wake_count;
      return;
    }
    if (failures == 1 && !IsStopping(outcome)) system::Log(name_, ": ", outcome.message());
    if (!outcome.ok() && failures < kFailuresForFault) return;
    const std::string fault =
        outcome.ok() ? "" : absl::StrCat(work_name, " fails: ", outcome.message());
    if (shown_fault != fault && health_.SetFault(work_name, fault).ok()) shown_fault = fault;
  }

  bool IsUnknownToController() const {
    const absl::StatusOr<std::optional<v1::Tracked>> tracked = controller_.FindTracked(name_);
    return tracked.ok() && !tracked->has_value();
  }

  absl::StatusOr<absl::Time> Detect() {
    v1::LeadRequest progress;
    progress.set_analyzer(controller_.id());
    progress.set_project(name_);
    {
      const std::lock_guard lock(mutex_);
      *progress.mutable_detected() = cursor_;
    }
    absl::StatusOr<Silences> silences = detector_.Run();
    absl::Status done =
        silences.ok() ? health_.SetSilences(*std::move(silences)) : silences.status();
    const bool failed = !done.ok() && !IsLostRace(done);
    detection_failures_ = failed ? detection_failures_ + 1 : 0;
    if (!done.ok() && detection_failures_ < kFailuresForFault) return done;
    // Either way, so that whoever waits for it hears.
    if (!done.ok()) progress.set_problem(text::ValidUtf8(done.message()));
    done.Update(
        controller_.connection().Call(&TrackingStub::Lead, progress, kLeadTimeout).status());
    if (!done.ok()) return done;
    return detector_.next_due();
  }

  const ControllerClient& controller_;
  const std::string name_;
  ProjectHealth health_;
  Detector detector_;
  uint32_t detection_failures_ = 0;
  Investigator investigator_;
  std::vector<std::unique_ptr<Outlet>> outlets_;
  std::mutex mutex_;
  v1::Cursor cursor_;
  std::atomic<uint64_t> wake_count_ = 0;
  std::atomic<uint64_t> wake_count_at_deletion_ = UINT64_MAX;
  std::list<Worker> workers_;  // Detection's is the first. Last, since they refer to the others.
};

Tracker::Tracker(HistoryReader& history_reader, std::string lab_key)
    : history_reader_(history_reader),
      controller_(history_reader.controller()),
      lab_key_(std::move(lab_key)),
      thread_(std::bind_front(&Tracker::Run, this)) {}

Tracker::~Tracker() {
  thread_ = {};
  projects_.clear();
  v1::LeadRequest resignation;
  resignation.set_analyzer(controller_.id());
  resignation.set_resign(true);
  controller_.connection().Call(&TrackingStub::Lead, resignation, kPauseAfterFailure).IgnoreError();
}

void Tracker::Run(const std::stop_token& stop) {
  v1::LeadRequest lead_request;
  lead_request.set_analyzer(controller_.id());
  v1::Cursor seen;
  while (!stop.stop_requested()) {
    const std::unique_ptr<grpc::ClientContext> context =
        controller_.connection().NewContext(kLeadTimeout);
    const std::stop_callback cancel(stop, [&] { context->TryCancel(); });
    // It returns within a second, and at once after a change.
    v1::Leadership answer;
    bool answered = TrackingStub(controller_.connection().channel())
                        .Lead(context.get(), lead_request, &answer)
                        .ok();
    *lead_request.mutable_wait_after() = answer.cursor();
    const v1::Cursor& latest = answer.cursor();
    const bool has_changes = latest.start() != seen.start() || latest.sequence() > seen.sequence();
    if (answer.leads() && has_changes) answered = WakeChanged(seen).ok();
    // Should it lead again, it starts from the beginning.
    const bool lost_lead = answered && !answer.leads();
    if (lost_lead) seen.Clear();
    std::erase_if(projects_, [&](const auto& entry) {
      const Project& project = *entry.second;
      return (lost_lead || project.IsDeleted()) && !project.IsWorking();
    });
    for (const auto& [name, project] : projects_) {
      if (answer.leads()) project->Tick();
    }
    if (!answered) SleepUnlessStopped(kPauseAfterFailure, stop);
  }
}

absl::Status Tracker::WakeChanged(v1::Cursor& seen) {
  ASSIGN_OR_RETURN(const v1::Changes changes,
                   controller_.connection().Call(&TrackingStub::GetChanges, seen, kLeadTimeout));
  seen = changes.cursor();
  for (const v1::Changes::Project& changed : changes.projects()) {
    std::unique_ptr<Project>& project = projects_[changed.name()];
    const bool is_new = project == nullptr;
    if (is_new) project = std::make_unique<Project>(history_reader_, changed.name(), lab_key_);
    project->Wake(seen, changed.detect() || is_new);
  }
  return absl::OkStatus();
}

}  // namespace perflab::analyzer
