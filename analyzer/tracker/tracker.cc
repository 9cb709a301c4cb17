#include "analyzer/tracker/tracker.h"

#include "absl/time/clock.h"
#include "analyzer/outlets/issues.h"
#include "analyzer/outlets/pull_requests.h"
#include "analyzer/outlets/webhook.h"
#include "common/system/log.h"
#include "google/protobuf/util/message_differencer.h"

namespace perflab::analyzer {
namespace {

using google::protobuf::util::MessageDifferencer;

constexpr absl::Duration kBidTimeout = absl::Seconds(5);
constexpr absl::Duration kAfterFailure = absl::Seconds(1);
constexpr size_t kMostSilences = 200;

}  // namespace

Tracker::Tracker(Library& library, std::string lab_key)
    : library_(library), lab_(library.lab()), lab_key_(std::move(lab_key)) {
  threads_.emplace_back([this](const std::stop_token& stop) { Bid(stop); });
  threads_.emplace_back([this](const std::stop_token& stop) {
    Follow(stop, /*detects=*/true, std::bind_front(&Tracker::Detect, this));
  });
  threads_.emplace_back([this](const std::stop_token& stop) {
    Follow(stop, /*detects=*/false, std::bind_front(&Tracker::Investigate, this));
  });
  threads_.emplace_back([this](const std::stop_token& stop) {
    Follow(stop, /*detects=*/false,
           [&](const std::string& project) { return Speak(project, stop); });
  });
}

Tracker::~Tracker() {
  for (std::jthread& thread : threads_) thread.request_stop();
  threads_.clear();
  v1::LeadRequest resignation;
  resignation.set_analyzer(lab_.id());
  resignation.set_resign(true);
  lab_.peer().Call(&TrackingStub::Lead, resignation, kAfterFailure).IgnoreError();
}

void Tracker::Bid(const std::stop_token& stop) {
  v1::LeadRequest bid;
  bid.set_analyzer(lab_.id());
  while (!stop.stop_requested()) {
    const std::unique_ptr<grpc::ClientContext> context = lab_.peer().NewContext(kBidTimeout);
    const std::stop_callback cancel(stop, [&] { context->TryCancel(); });
    v1::Leadership answer;
    const bool answered =
        TrackingStub(lab_.peer().channel()).Lead(context.get(), bid, &answer).ok();
    *bid.mutable_wait_after() = answer.cursor();
    std::unique_lock lock(mutex_);
    leadership_ = answer;
    changed_.notify_all();
    if (!answered)
      changed_.wait_for(lock, stop, absl::ToChronoSeconds(kAfterFailure), [] { return false; });
  }
}

void Tracker::Follow(const std::stop_token& stop, bool detects, const Work& work) {
  v1::Cursor seen;
  std::map<std::string, absl::Time> due;
  std::map<std::string, absl::Status> failures;
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    const auto is_behind = [&] {
      const v1::Cursor& latest = leadership_.cursor();
      return leadership_.leads() &&
             (latest.start() != seen.start() || latest.sequence() > seen.sequence());
    };
    const bool behind =
        changed_.wait_for(lock, stop, absl::ToChronoSeconds(kAfterFailure), is_behind);
    if (!leadership_.leads()) continue;
    lock.unlock();
    if (behind) {
      const absl::StatusOr<v1::Changes> changes = lab_.peer().Call(&TrackingStub::GetChanges, seen);
      lock.lock();
      if (!changes.ok()) leadership_.Clear();
      lock.unlock();
      if (!changes.ok()) continue;
      seen = changes->cursor();
      for (const v1::Changes::Project& project : changes->projects()) {
        if (project.detect() || !detects) due[project.name()] = absl::InfinitePast();
      }
    }
    for (auto& [project, time] : due) {
      if (time > absl::Now() || stop.stop_requested()) continue;
      const absl::StatusOr<absl::Time> next = work(project);
      const bool deleted = absl::IsNotFound(next.status());
      time = next.value_or(deleted ? absl::InfiniteFuture() : absl::Now() + kAfterFailure);
      const absl::Status failure = deleted ? absl::OkStatus() : next.status();
      if (std::exchange(failures[project], failure) != failure && !failure.ok() &&
          !absl::IsAborted(failure) && !stop.stop_requested())
        system::Log(project, ": ", failure.message());
    }
    if (!detects || !std::ranges::all_of(failures, [](const auto& one) { return one.second.ok(); }))
      continue;
    v1::LeadRequest progress;
    progress.set_analyzer(lab_.id());
    *progress.mutable_detected() = seen;
    if (!stop.stop_requested())
      lab_.peer().Call(&TrackingStub::Lead, progress, kBidTimeout).IgnoreError();
  }
}

absl::StatusOr<absl::Time> Tracker::Detect(const std::string& project) {
  Detection& detection = detections_.try_emplace(project, library_, project).first->second;
  ASSIGN_OR_RETURN(Silences silences, detection.Run());
  silences.resize(std::min(silences.size(), kMostSilences));
  RETURN_IF_ERROR(SaveHealth(project, [&](v1::Health& health) {
    for (v1::Health::Silence& silence : silences) {
      const auto known =
          std::ranges::find(health.silences(), silence.key(), &v1::Health::Silence::key);
      silence.set_told(known != health.silences().end() && known->told());
    }
    health.mutable_silences()->Assign(silences.begin(), silences.end());
  }));
  return detection.next_due();
}

absl::StatusOr<absl::Time> Tracker::Investigate(const std::string& project) {
  RETURN_IF_ERROR(investigators_.try_emplace(project, lab_, project).first->second.Run());
  return absl::InfiniteFuture();
}

absl::Status Tracker::SaveHealth(const std::string& project,
                                 const std::function<void(v1::Health&)>& change) {
  const std::lock_guard lock(health_);
  ASSIGN_OR_RETURN(const v1::Tracked tracked, lab_.Tracked(project));
  v1::Health health = tracked.health();
  change(health);
  if (MessageDifferencer::Equals(health, tracked.health())) return absl::OkStatus();
  health.set_project(project);
  return lab_.peer().Call(&TrackingStub::SaveHealth, health).status();
}

absl::StatusOr<absl::Time> Tracker::Speak(const std::string& project, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, lab_.Tracked(project));
  const v1::Settings& settings = tracked.config().settings();
  if (!settings.has_github() && settings.webhook().empty()) return absl::InfiniteFuture();
  ASSIGN_OR_RETURN(const v1::Outlets outlets, lab_.Outlets(project));
  GitHubMemory& memory = github_[project];
  GitHub github(settings.github(), outlets.github_token(), memory, stop);
  const Webhook webhook(lab_, settings, outlets.webhook_url(), memory.retries);
  ASSIGN_OR_RETURN(const std::vector<v1::Alert> alerts, lab_.Alerts(project, /*whole=*/false));
  for (const v1::Alert& alert : alerts) {
    if (settings.has_github()) RETURN_IF_ERROR(KeepIssue(library_, github, settings, alert));
    if (!settings.webhook().empty()) RETURN_IF_ERROR(webhook.Tell(library_, alert));
  }
  if (const std::set<std::string> told = webhook.Tell(tracked.health()); !told.empty()) {
    RETURN_IF_ERROR(SaveHealth(project, [&](v1::Health& health) {
      for (v1::Health::Silence& silence : *health.mutable_silences())
        silence.set_told(silence.told() || told.contains(silence.key()));
    }));
  }
  if (settings.has_github()) KeepPullRequests(lab_, github, tracked, lab_key_);
  return absl::Now() + github.poll();
}

}  // namespace perflab::analyzer
