#include "controller/tracking/tracked_projects.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/text/escape.h"
#include "config/code_host.h"
#include "config/validate.h"
#include "controller/registry/project_secrets.h"
#include "controller/store/audit.h"
#include "controller/store/records.h"
#include "google/protobuf/util/message_differencer.h"

namespace perflab::controller {
namespace {

using google::protobuf::util::MessageDifferencer;

constexpr int kMostMutes = 1000;
constexpr size_t kLargestMute = 2000;
constexpr size_t kLargestCommentRequests = size_t{1} << 20U;

bool HasExpired(const v1::Mute& mute) {
  return mute.has_until() && protocol::FromProto(mute.until()) <= absl::Now();
}

template <typename Record>
absl::Status LoadAll(const Store& store, const std::string& prefix,
                     google::protobuf::RepeatedPtrField<Record>* into) {
  ASSIGN_OR_RETURN(const std::vector<Record> records, store.All<Record>(prefix));
  into->Assign(records.begin(), records.end());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Tracked> TrackedProjects::Get(const std::string& project) const {
  RETURN_IF_ERROR(RequireProject(store_, project));
  v1::Tracked tracked;
  ASSIGN_OR_RETURN(const auto config, store_.Find<v1::ProjectConfig>(Key(Table::kConfig, project)));
  if (config) *tracked.mutable_config() = *config;
  tracked.mutable_config()->set_project(project);
  if (tracked.config().suites().empty()) {
    ASSIGN_OR_RETURN(const auto submitted,
                     store_.Find<v1::ProjectConfig>(Key(Table::kSubmittedConfig, project)));
    if (submitted) *tracked.mutable_submitted_config() = *submitted;
  }
  if (const auto host = config::CodeHostOf(tracked.config().settings()))
    tracked.set_code_site(config::WebUrlOf(*host));
  ASSIGN_OR_RETURN(const auto health, store_.Find<v1::Health>(Key(Table::kHealth, project)));
  if (health) *tracked.mutable_health() = *health;
  RETURN_IF_ERROR(LoadAll(store_, Key(Table::kBranch, project), tracked.mutable_branches()));
  RETURN_IF_ERROR(
      LoadAll(store_, Key(Table::kPullRequest, project), tracked.mutable_pull_requests()));
  ASSIGN_OR_RETURN(const auto requests,
                   store_.Find<v1::CommentRequests>(Key(Table::kCommentRequests, project)));
  if (requests) *tracked.mutable_comment_requests() = *requests;
  ASSIGN_OR_RETURN(const auto mutes, store_.All<v1::Mute>(Key(Table::kMute, project)));
  for (const v1::Mute& mute : mutes) {
    if (!HasExpired(mute)) *tracked.add_mutes() = mute;
  }
  return tracked;
}

absl::StatusOr<v1::Outlets> TrackedProjects::OutletsOf(const std::string& project) const {
  ASSIGN_OR_RETURN(const v1::Tracked tracked, Get(project));
  ASSIGN_OR_RETURN(const std::vector<v1::Secret> secrets, SecretsOf(store_, project));
  const v1::Settings& settings = tracked.config().settings();
  v1::Outlets outlets;
  // An admin has said where the token may go, so whoever edits the settings cannot redirect it.
  const auto host = config::CodeHostOf(settings);
  if (const v1::Secret* token = host ? LoginFor(secrets, host->api) : nullptr)
    outlets.set_github_token(token->value());
  for (const v1::Secret& secret : secrets) {
    if (secret.name() == settings.webhook()) outlets.set_webhook_url(secret.value());
  }
  return outlets;
}

absl::Status TrackedProjects::Configure(const v1::ProjectConfig& config, const std::string& actor) {
  RETURN_IF_ERROR(config::CheckProject(config));
  Batch batch;
  RETURN_IF_ERROR(EnsureProject(store_, config.project(), batch));
  batch.Put(Key(Table::kConfig, config.project()), config);
  RETURN_IF_ERROR(
      WriteAudited(store_, std::move(batch), actor, "project.configure", config.project()));
  feed_.NoteSettings(config.project());
  return absl::OkStatus();
}

absl::Status TrackedProjects::SaveSubmitted(const v1::ProjectConfig& config) {
  RETURN_IF_ERROR(RequireProject(store_, config.project()));
  Batch batch;
  batch.Put(Key(Table::kSubmittedConfig, config.project()), config);
  // It only fills in a form, so no run waits for the disk on its account.
  return store_.WriteUnsynced(std::move(batch));
}

absl::Status TrackedProjects::SetMute(const v1::Mute& mute) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(const v1::Tracked tracked, Get(mute.project()));
  if (mute.benchmarks().empty() || mute.ByteSizeLong() > kLargestMute)
    return BadInput("a mute needs a pattern, and has at most ", kLargestMute, " bytes");
  const std::string key = Key(Table::kMute, mute.project(), mute.benchmarks(), mute.machines());
  ASSIGN_OR_RETURN(const bool is_stored, store_.Contains(key));
  const bool ends = HasExpired(mute);
  if (ends && !is_stored)
    return NotFound(text::Quoted(mute.benchmarks()), " is not muted; `perflab mute` lists what is");
  if (!is_stored && tracked.mutes_size() >= kMostMutes)
    return BadInput("a project has at most ", kMostMutes, " mutes; use wider patterns");
  Batch batch;
  if (ends) {
    batch.Delete(key);
  } else {
    batch.Put(key, mute);
  }
  RETURN_IF_ERROR(WriteAudited(store_, std::move(batch), mute.actor(),
                               ends ? "mute.end" : "mute.set",
                               absl::StrCat(mute.benchmarks(), " of ", mute.project())));
  feed_.NoteSettings(mute.project());
  return absl::OkStatus();
}

absl::Status TrackedProjects::SaveHealth(const v1::Health& health) {
  RETURN_IF_ERROR(RequireProject(store_, health.project()));
  Batch batch;
  batch.Put(Key(Table::kHealth, health.project()), health);
  RETURN_IF_ERROR(store_.Write(std::move(batch)));
  feed_.NoteAlerts(health.project());
  return absl::OkStatus();
}

absl::Status TrackedProjects::FinishPullRequest(const v1::PendingPullRequest& finished) {
  const std::string key = Key(Table::kPullRequest, finished.project(), finished.number());
  ASSIGN_OR_RETURN(const auto pending, store_.Find<v1::PendingPullRequest>(key));
  if (!pending || pending->run_id() != finished.run_id()) return absl::OkStatus();
  Batch batch;
  batch.Delete(key);
  return store_.Write(std::move(batch));
}

absl::Status TrackedProjects::SaveCommentRequests(const std::string& project,
                                                  const v1::CommentRequests& requests) {
  if (requests.ByteSizeLong() > kLargestCommentRequests)
    return BadInput("a project's requests from comments take at most 1 MiB");
  Batch batch;
  batch.Put(Key(Table::kCommentRequests, project), requests);
  RETURN_IF_ERROR(store_.Write(std::move(batch)));
  feed_.NoteAlerts(project);
  return absl::OkStatus();
}

absl::StatusOr<v1::Branch> TrackedProjects::StartWatch(const v1::Watch& watch,
                                                       const std::string& tip) {
  const std::lock_guard lock(mutex_);
  const v1::ProjectConfig& config = watch.request().config();
  ASSIGN_OR_RETURN(const v1::Branch main, BranchNamed(store_, config.project(), ""));
  ASSIGN_OR_RETURN(v1::Branch branch, BranchNamed(store_, config.project(), watch.branch()));
  branch.set_main(branch.main() || !main.main());
  branch.set_tip(tip);
  branch.clear_problem();
  // Changing a watch must lose no comment, and turning requests on must replay none.
  const auto requests_time = branch.watch().has_requests_time() ? branch.watch().requests_time()
                                                                : protocol::ToProto(absl::Now());
  v1::Watch& stored = *branch.mutable_watch() = watch;
  stored.mutable_request()->mutable_config()->clear_settings();
  stored.clear_requests_time();
  if (watch.requests() || watch.pull_requests()) *stored.mutable_requests_time() = requests_time;
  Batch batch;
  RETURN_IF_ERROR(EnsureProject(store_, config.project(), batch));
  batch.Put(Key(Table::kBranch, config.project(), branch.name()), branch);
  // A release branch's older perflab.toml must not undo the main branch's settings.
  if (branch.main()) batch.Put(Key(Table::kConfig, config.project()), config);
  RETURN_IF_ERROR(WriteAudited(store_, std::move(batch), watch.creator(), "watch.start",
                               absl::StrCat(branch.name(), " of ", config.project())));
  feed_.NoteSettings(config.project());
  return branch;
}

absl::StatusOr<v1::Branch> TrackedProjects::StopWatch(const v1::StopWatchRequest& request,
                                                      const std::string& actor) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(RequireProject(store_, request.project()));
  ASSIGN_OR_RETURN(const v1::Branch watched,
                   BranchNamed(store_, request.project(), request.branch()));
  if (!watched.has_watch())
    return NotFound("that branch is not watched; `perflab watch --list` shows those that are");
  v1::Branch branch;
  branch.set_name(watched.name());
  branch.set_main(watched.main());
  Batch batch;
  batch.Put(Key(Table::kBranch, request.project(), branch.name()), branch);
  RETURN_IF_ERROR(WriteAudited(store_, std::move(batch), actor, "watch.stop",
                               absl::StrCat(branch.name(), " of ", request.project())));
  feed_.NoteSettings(request.project());
  return branch;
}

absl::Status TrackedProjects::SaveProgress(const v1::Branch& progress) {
  const std::lock_guard lock(mutex_);
  const std::string& project = progress.watch().request().config().project();
  ASSIGN_OR_RETURN(const v1::Branch stored, BranchNamed(store_, project, progress.name()));
  if (!MessageDifferencer::Equals(stored.watch(), progress.watch()) ||
      MessageDifferencer::Equals(stored, progress))
    return absl::OkStatus();
  Batch batch;
  batch.Put(Key(Table::kBranch, project, progress.name()), progress);
  RETURN_IF_ERROR(store_.Write(std::move(batch)));
  if (stored.tip() != progress.tip() || stored.problem() != progress.problem())
    feed_.NoteSettings(project);
  return absl::OkStatus();
}

}  // namespace perflab::controller
