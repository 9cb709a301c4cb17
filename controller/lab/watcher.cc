#include "controller/lab/watcher.h"

#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "common/command/placeholders.h"
#include "common/http/client.h"
#include "common/protocol/backoff.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "config/code_host.h"
#include "config/machine_selector.h"
#include "config/settings.h"
#include "controller/lab/submit_run.h"
#include "controller/planning/fan_out.h"
#include "controller/registry/project_secrets.h"
#include "controller/store/records.h"
#include "google/protobuf/util/message_differencer.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

constexpr const char* kWatchSubmitter = "watch";
constexpr absl::Duration kDefaultPollInterval = absl::Minutes(1);
constexpr absl::Duration kFirstRetry = absl::Seconds(5);
constexpr absl::Duration kLongestRetry = absl::Minutes(5);
constexpr uint32_t kLongestBackfill = 5000;
// How far back to look for a commit that has a prebuilt product.
constexpr size_t kPrebuiltSearchDepth = 100;

absl::StatusOr<v1::Run> TemplateOf(const v1::Watch& watch) {
  v1::RunRequest request = watch.request();
  request.add_arms();
  ASSIGN_OR_RETURN(v1::Run run, AcceptRequest(std::move(request)));
  run.set_purpose(v1::PURPOSE_ROUTINE);
  run.set_submitter(kWatchSubmitter);
  return run;
}

absl::Status CheckWatch(const v1::Watch& watch) {
  const v1::RunRequest& request = watch.request();
  if (!request.arms().empty() || request.has_pull_request())
    return BadInput("a watch chooses its own revisions");
  RETURN_IF_ERROR(TemplateOf(watch).status());
  RETURN_IF_ERROR(config::MachineSelector::Parse(request.selector()).status());
  const auto is_pushed = [](const v1::Suite& suite) { return suite.repository().pushed(); };
  if (request.config().repository().location().empty() || request.config().repository().pushed() ||
      std::ranges::any_of(request.config().suites(), is_pushed))
    return BadInput("a watch needs a \"repository\" that the controller can fetch");
  if (watch.backfill() > kLongestBackfill || (watch.backfill() > 0 && watch.has_every()))
    return BadInput("a backfill is of at most ", kLongestBackfill, " commits, and has no schedule");
  if (watch.has_every() && protocol::FromProto(watch.every()) < absl::Seconds(1))
    return BadInput("a schedule's period is at least a second");
  if (!watch.prebuilt().empty() &&
      (!config::IsWebUrl(watch.prebuilt()) || !absl::StrContains(watch.prebuilt(), "{revision}")))
    return BadInput("--prebuilt takes a URL such as https://example.com/{revision}/build.tar.gz");
  if ((watch.pull_requests() || watch.requests()) &&
      !config::CodeHostOf(request.config().settings())) {
    return BadInput(watch.pull_requests() ? "--pull-requests" : "--requests",
                    " needs a [github] or [gitlab] table in perflab.toml");
  }
  return absl::OkStatus();
}

int64_t PeriodOf(const v1::Watch& watch, absl::Time now) {
  if (!watch.has_every()) return 0;
  const absl::Duration every = protocol::FromProto(watch.every());
  return absl::Floor(now - protocol::FromProto(watch.start_time()), every) / every;
}

// Branches that share a commit share its run.
v1::RunRequest RequestFor(const v1::Watch& watch, int64_t period, const v1::Job& lane,
                          const std::string& commit) {
  v1::RunRequest request;
  request.mutable_config()->set_project(watch.request().config().project());
  const std::string occasion =
      watch.has_every() ? absl::StrCat(watch.branch(), "\n", period) : commit;
  request.set_request_id(
      rpc::Digest(absl::StrCat(occasion, "\n", lane.machine_id(), "\n", lane.configuration(), "\n",
                               absl::StrJoin(watch.request().suites(), "\n"),
                               absl::StrJoin(watch.request().filters(), "\n"))));
  return request;
}

// A job that waited for a busy machine would measure an old commit. But where others wait, a watch
// must too, or its turn would never come.
bool IsTimeToSubmit(const v1::Machine& machine) {
  return AcceptsJobsFrom(machine.standing(), kWatchSubmitter) &&
         (machine.state() == v1::Machine::STATE_IDLE ||
          (machine.state() == v1::Machine::STATE_BUSY && machine.queued_jobs() > 0));
}

}  // namespace

absl::StatusOr<v1::Branch> Watcher::Start(v1::Watch watch) {
  RETURN_IF_ERROR(CheckWatch(watch));
  const v1::ProjectConfig& config = watch.request().config();
  const auto no_deletion = lab_.LockAgainstDeletion(config.project());
  RETURN_IF_ERROR(RequireSecrets(lab_.store, config));
  RETURN_IF_ERROR(Fetch(config));
  if (watch.branch().empty()) {
    ASSIGN_OR_RETURN(const v1::Branch main, BranchNamed(lab_.store, config.project(), ""));
    const git::Git& git = lab_.revisions.MirrorOf(config.project()).git();
    watch.set_branch(main.main() ? main.name()
                                 : git.Run({"symbolic-ref", "--short", "HEAD"}).value_or("HEAD"));
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> commits, CommitsOf(watch));
  return lab_.tracked.StartWatch(watch, commits.front());
}

absl::Status Watcher::Fetch(const v1::ProjectConfig& config) {
  ASSIGN_OR_RETURN(const std::vector<v1::Secret> secrets, SecretsOf(lab_.store, config.project()));
  return lab_.revisions.MirrorOf(config.project())
      .FetchProject(config.repository().location(), GitLogins(secrets));
}

absl::StatusOr<std::vector<std::string>> Watcher::CommitsOf(const v1::Watch& watch) {
  ASSIGN_OR_RETURN(std::vector<std::string> commits,
                   lab_.revisions.MirrorOf(watch.request().config().project())
                       .FirstParents("refs/heads/" + watch.branch()));
  if (commits.empty())
    return NotFound("the repository has no branch ", text::Quoted(watch.branch()));
  commits.resize(
      std::min(commits.size(), std::max<size_t>(kPrebuiltSearchDepth, watch.backfill())));
  return commits;
}

absl::Status Watcher::Tick() {
  absl::Status ended;
  for (auto& [key, watched] : watched_) {
    if (watched.turn.valid() &&
        watched.turn.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      ended.Update(watched.turn.get());
  }
  // Read only now, so that it has what the finished turns stored.
  ASSIGN_OR_RETURN(auto branches, lab_.store.All<v1::Branch>(Key(Table::kBranch)));
  std::set<const Watched*> current;
  for (v1::Branch& branch : branches) {
    if (!branch.has_watch()) continue;
    Watched& watched = watched_[{branch.watch().request().config().project(), branch.name()}];
    current.insert(&watched);
    if (watched.turn.valid()) continue;
    if (!google::protobuf::util::MessageDifferencer::Equals(watched.state.watch, branch.watch()))
      watched.state = {.watch = branch.watch()};
    if (IsPollDue(watched.state) || !watched.state.lanes.empty()) {
      watched.turn = std::async(std::launch::async, &Watcher::TakeTurn, this, std::move(branch),
                                std::ref(watched.state));
    }
  }
  std::erase_if(watched_, [&](const auto& entry) {
    const auto& [key, watched] = entry;
    return !current.contains(&watched) && !watched.turn.valid();
  });
  return ended;
}

void Watcher::Wait() const {
  for (const auto& [key, watched] : watched_) {
    if (watched.turn.valid()) watched.turn.wait();
  }
}

bool Watcher::IsPollDue(const WatchState& state) {
  return protocol::SteadyNow() >= state.due || PeriodOf(state.watch, absl::Now()) != state.period;
}

absl::Status Watcher::TakeTurn(v1::Branch branch, WatchState& state) {
  const absl::Status advanced = Advance(branch, state);
  // An interrupted fetch says nothing about the branch.
  if (absl::IsCancelled(advanced)) return absl::OkStatus();
  if (!advanced.ok()) branch.set_problem(text::ValidUtf8(advanced.message()));
  return lab_.tracked.SaveProgress(branch);
}

absl::Status Watcher::Advance(v1::Branch& branch, WatchState& state) {
  if (IsPollDue(state)) {
    const absl::Duration poll = protocol::DurationOr(state.watch.poll(), kDefaultPollInterval);
    const absl::Time start = protocol::SteadyNow();
    const absl::Status polled = Poll(branch, state);
    if (!polled.ok()) {
      ++state.failures;
      const absl::Duration pause = protocol::Backoff(state.failures, std::min(poll, kFirstRetry),
                                                     std::max(poll, kLongestRetry));
      state.due = protocol::SteadyNow() + pause;
      return polled;
    }
    state.failures = 0;
    state.due = start + poll;
  }
  // One lane's failure must not hold up the others. It is tried again after the next poll.
  absl::Status submitted;
  std::erase_if(state.lanes, [&](const v1::Job& lane) {
    const absl::StatusOr<bool> more =
        SubmitIfDue(lane, (*branch.mutable_lanes())[model::ShortName(lane)], state);
    submitted.Update(more.status());
    return !more.value_or(false);
  });
  return submitted;
}

absl::Status Watcher::Poll(v1::Branch& branch, WatchState& state) {
  state.period = PeriodOf(state.watch, absl::Now());
  state.lanes.clear();
  state.prebuilt.clear();
  const v1::ProjectConfig& config = state.watch.request().config();
  // Otherwise the fetch could bring back the mirror of a project that has just been deleted.
  const auto no_deletion = lab_.LockAgainstDeletion(config.project());
  RETURN_IF_ERROR(RequireProject(lab_.store, config.project()));
  RETURN_IF_ERROR(Fetch(config));
  ASSIGN_OR_RETURN(state.commits, CommitsOf(state.watch));
  branch.set_tip(state.commits.front());
  ASSIGN_OR_RETURN(const v1::Run run, TemplateOf(state.watch));
  ASSIGN_OR_RETURN(std::vector<v1::Job> jobs, FanOut(run, DescribeMachines(lab_)));
  auto earlier = std::exchange(*branch.mutable_lanes(), {});
  for (v1::Job& job : jobs) {
    if (job.spread() != v1::SPREAD_EVERY) {
      job.clear_machine_id();
      job.set_machine("the pool");
    }
    const std::string name = model::ShortName(job);
    const bool can_run = job.state() == v1::STATE_QUEUED || earlier.contains(name);
    if (can_run && branch.mutable_lanes()->insert({name, earlier[name]}).second)
      state.lanes.push_back(std::move(job));
  }
  branch.clear_problem();
  return absl::OkStatus();
}

// True if the lane may have more to measure before the next poll.
absl::StatusOr<bool> Watcher::SubmitIfDue(const v1::Job& lane, v1::Lane& progress,
                                          WatchState& state) {
  ASSIGN_OR_RETURN(const std::optional<std::string> commit, NextCommit(lane, state));
  if (!commit) {
    progress.clear_behind_since();
    return false;
  }
  if (!progress.has_behind_since())
    *progress.mutable_behind_since() = protocol::ToProto(absl::Now());
  if (progress.run_id() != 0) {
    ASSIGN_OR_RETURN(const v1::Run last, LoadRunWithJobs(lab_.store, progress.run_id()));
    if (!model::HasEnded(last.state())) return true;
  }
  if (lane.machine_id() != 0) {
    v1::Machine machine = lab_.machines.Get(lane.machine_id());
    lab_.dispatcher.Describe(machine);
    if (!IsTimeToSubmit(machine)) return true;
  }
  v1::RunRequest request = state.watch.request();
  request.MergeFrom(RequestFor(state.watch, state.period, lane, *commit));
  request.add_arms()->mutable_revision()->set_id(*commit);
  request.clear_configurations();
  request.add_configurations(lane.configuration());
  ASSIGN_OR_RETURN(const uint64_t run,
                   SubmitRunAs(lab_, kWatchSubmitter, request, "", lane.machine_id()));
  progress.set_run_id(run);
  progress.set_revision(*commit);
  progress.clear_behind_since();
  return true;
}

// The newest commit that the lane lacks, or an older one within the backfill. Empty for none.
absl::StatusOr<std::optional<std::string>> Watcher::NextCommit(const v1::Job& lane,
                                                               WatchState& state) {
  bool has_newer = false;
  for (size_t age = 0; age < state.commits.size(); ++age) {
    if (has_newer && age >= state.watch.backfill()) break;
    const std::string& commit = state.commits[age];
    ASSIGN_OR_RETURN(const auto run,
                     FindSubmission(lab_.store, RequestFor(state.watch, state.period, lane, commit),
                                    kWatchSubmitter, ""));
    has_newer |= run.has_value();
    if (run) continue;
    ASSIGN_OR_RETURN(const bool prebuilt, IsPrebuilt(lane, commit, state));
    if (prebuilt) return std::optional(commit);
  }
  return std::optional<std::string>();
}

absl::StatusOr<bool> Watcher::IsPrebuilt(const v1::Job& lane, const std::string& commit,
                                         WatchState& state) const {
  if (state.watch.prebuilt().empty()) return true;
  http::ClientRequest probe{
      .method = "HEAD",
      .url = command::ExpandText(state.watch.prebuilt(),
                                 {{"revision", {commit}},
                                  {"os", {text::EscapeUrl(lane.facts().os())}},
                                  {"arch", {text::EscapeUrl(lane.facts().arch())}},
                                  {"configuration", {text::EscapeUrl(lane.configuration())}}})};
  if (state.prebuilt.contains(probe.url)) return state.prebuilt[probe.url];
  ASSIGN_OR_RETURN(const auto secrets, SecretsOf(lab_.store, lane.project()));
  if (const v1::Secret* login = LoginFor(secrets, probe.url))
    probe.headers["Authorization"] = BasicLogin(*login);
  ASSIGN_OR_RETURN(const http::ClientResponse answer, WithContext("--prebuilt", http::Send(probe)));
  // Object stores that may not be listed say 403 of what they lack.
  const bool absent = answer.status == 403 || answer.status == 404;
  if (!answer.ok() && !answer.IsRedirect() && !absent)
    return Failure("--prebuilt: ", http::OriginOf(probe.url), " answered ", answer.status);
  state.prebuilt[probe.url] = !absent;
  return !absent;
}

}  // namespace perflab::controller
