#include "agent/tasks/service_runner.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "agent/tasks/core_shares.h"
#include "agent/tasks/network.h"
#include "common/protocol/time.h"
#include "common/status/status.h"

namespace perflab::agent {
namespace {

// A probe that takes longer is made again, so that the server's end and the job's are noticed.
constexpr absl::Duration kLongestProbe = absl::Seconds(5);
constexpr absl::Duration kShortestPause = absl::Microseconds(100);
constexpr absl::Duration kLongestPause = absl::Milliseconds(50);
// As for `docker run` to pass the signal on, without which its container would stay.
constexpr absl::Duration kGraceToStop = absl::Seconds(3);
// Start-up times are then right to about one part in this many.
constexpr int kPausesInWait = 100;

CoreShares CoresFor(const v1::Service& service, const std::vector<int>& allowed) {
  if (service.remote_load()) return {allowed, allowed};
  std::vector<int> processors = ProcessorsByCore();
  std::erase_if(processors,
                [&](int cpu) { return !allowed.empty() && std::ranges::count(allowed, cpu) == 0; });
  return ShareCores(processors);
}

class ServiceRun {
 public:
  ServiceRun(const v1::Step& step, TaskContext context, const RemoteLoad& remote_load, int port)
      : step_(step),
        service_(step.service()),
        context_(std::move(context)),
        remote_load_(remote_load),
        cores_(CoresFor(service_, context_.cpus)),
        port_(port) {
    context_.values = {{"host", {command::kLoopbackHost}}, {"port", {absl::StrCat(port)}}};
  }

  absl::StatusOr<TaskOutcome> Run() {
    ASSIGN_OR_RETURN(url_, command::ReadyUrl::Parse(service_.ready(), port_,
                                                    ValuesOf(service_.server(), context_)));
    // Or another program's speed would pass for the server's.
    if (ProbeUrl(url_, kLongestProbe).empty())
      return BadInput("something answers at ", url_.text,
                      " before the server has started; stop it");
    TaskContext own = ContextFor("-server", cores_.server);
    if (service_.remote_load()) own.values["host"] = {"0.0.0.0"};
    server_files_ = FilesFolder(own);
    v1::Task task = service_.server();
    *task.mutable_timeout() = results::ToProto(kLongestLife);
    const absl::Time start = results::SteadyNow();
    ASSIGN_OR_RETURN(server_, RunningTask::Start(std::move(task), std::move(own)));
    ASSIGN_OR_RETURN(TaskOutcome outcome, Measure());

    const bool has_ended = server_->HasEnded();
    server_->AskToStop(kGraceToStop);
    ASSIGN_OR_RETURN(TaskOutcome stopped, server_->Finish());
    if (has_ended) {
      const std::string& how = stopped.result.failure();
      outcome = Failed(how.empty() ? absl::StrCat("the server exited ", phase_,
                                                  "; it must stay in the foreground")
                                   : absl::StrCat("the ", how, " ", phase_));
    } else if (outcome.result.failure().empty() && ProbeUrl(url_, kLongestProbe).empty()) {
      outcome = Failed(absl::StrCat("something still answers at ", url_.text,
                                    " after the server was stopped; it must end on SIGTERM"));
    }
    result_.set_load_ns(outcome.result.usage().wall_ns());
    outcome.result.mutable_usage()->set_wall_ns(
        absl::ToInt64Nanoseconds(results::SteadyNow() - start));
    outcome.tree_cpu_time = others_cpu_time_ + stopped.tree_cpu_time;
    result_.set_log_tail(stopped.result.log_tail());
    *outcome.result.mutable_server() = result_;
    return outcome;
  }

 private:
  // Each thing that it waits for has a limit of its own.
  static constexpr absl::Duration kLongestLife = absl::Hours(24 * 30);

  static TaskOutcome Failed(const std::string& failure) {
    TaskOutcome outcome;
    outcome.result.set_failure(failure);
    return outcome;
  }

  TaskContext ContextFor(const char* role, const std::vector<int>& cpus) const {
    TaskContext context = context_;
    context.scratch += role;
    context.cpus = cpus;
    return context;
  }

  absl::StatusOr<TaskOutcome> Measure() {
    const absl::Time start = results::SteadyNow();
    ASSIGN_OR_RETURN(std::string unready, AwaitAnswer());
    if (!unready.empty()) return Failed("the server was not ready after " + unready);
    result_.set_startup_ns(absl::ToInt64Nanoseconds(results::SteadyNow() - start));

    phase_ = "under load";
    if (const absl::Duration warm_up = results::FromProto(service_.warm_up());
        warm_up > absl::ZeroDuration())
      RETURN_IF_ERROR(Load(warm_up).status());
    if (service_.has_profiler()) return Profile();
    const absl::Duration before = server_->UsageSoFar().cpu_time;
    ASSIGN_OR_RETURN(TaskOutcome outcome, Load(absl::InfiniteDuration()));
    const TreeUsage after = server_->UsageSoFar();
    result_.set_cpu_ns(absl::ToInt64Nanoseconds(after.cpu_time - before));
    result_.set_peak_memory_bytes(after.peak_memory_bytes);
    // A load tool does not count the requests that a hung server never answers.
    ASSIGN_OR_RETURN(unready, AwaitAnswer());
    return unready.empty() ? outcome : Failed("after its load, the server hung for " + unready);
  }

  // Empty once it has answered. Otherwise how long it was waited for, and what happened last.
  absl::StatusOr<std::string> AwaitAnswer() {
    // Or the probes would take the server's processor.
    std::vector<int> had;
    if (!cores_.load.empty()) {
      ASSIGN_OR_RETURN(had, PinThread(cores_.load));
    }
    const absl::Duration patience = results::FromProto(service_.server().timeout());
    const absl::Time start = results::SteadyNow();
    std::string problem;
    while (!(problem = ProbeUrl(url_, std::min(patience, kLongestProbe))).empty()) {
      const absl::Duration waited = results::SteadyNow() - start;
      if (waited >= patience || server_->HasEnded()) break;
      absl::SleepFor(std::clamp(waited / kPausesInWait, kShortestPause, kLongestPause));
    }
    if (!had.empty()) RETURN_IF_ERROR(PinThread(had).status());
    if (problem.empty()) return problem;
    return absl::StrCat(absl::FormatDuration(patience), "; ", url_.text, " gave: ", problem);
  }

  // With a limit, it is only there to keep the server busy, and its log is dropped.
  absl::StatusOr<TaskOutcome> Load(absl::Duration limit) {
    TaskContext context = ContextFor("", cores_.load);
    context.abandoned = [this] { return context_.abandoned() || server_->HasEnded(); };
    if (limit != absl::InfiniteDuration()) context.log = [](const std::string&) {};
    if (context.abandoned()) return Failed("the load was stopped");
    ASSIGN_OR_RETURN(TaskOutcome outcome, service_.remote_load()
                                              ? RunRemoteLoad(limit, context)
                                              : RunTaskFor(limit, step_.task(), context));
    others_cpu_time_ += outcome.tree_cpu_time;
    return outcome;
  }

  absl::StatusOr<TaskOutcome> RunRemoteLoad(absl::Duration limit,
                                                const TaskContext& context) const {
    v1::LoadRequest request;
    *request.mutable_tag() = step_.tag();
    request.set_port(port_);
    if (limit != absl::InfiniteDuration()) *request.mutable_limit() = results::ToProto(limit);
    absl::StatusOr<v1::LoadResult> made = remote_load_(std::move(request), context.abandoned);
    if (absl::IsCancelled(made.status())) return Failed("the load was stopped");
    RETURN_IF_ERROR(made.status());
    if (!made->fault().empty()) return Failure("on the load machine, ", made->fault());
    context.log(made->log());
    return TaskOutcome{.result = made->result(), .collected = made->collected()};
  }

  absl::StatusOr<TaskOutcome> Profile() {
    constexpr absl::Duration kLongestLoad = absl::Seconds(5);
    TaskContext context = ContextFor("-profiler", cores_.load);
    context.values["server_files"] = {server_files_.string()};
    std::vector<std::string>& processes = context.values["processes"];
    for (const int id : server_->UsageSoFar().processes) processes.push_back(absl::StrCat(id));
    ASSIGN_OR_RETURN(const auto profiler, RunningTask::Start(service_.profiler(), context));
    while (!profiler->HasEnded()) {
      ASSIGN_OR_RETURN(TaskOutcome load, Load(kLongestLoad));
      if (!load.result.failure().empty()) return load;
    }
    return profiler->Finish();
  }

  const v1::Step& step_;
  const v1::Service& service_;
  TaskContext context_;
  const RemoteLoad& remote_load_;
  const CoreShares cores_;
  const int port_;
  command::ReadyUrl url_;
  std::unique_ptr<RunningTask> server_;
  std::filesystem::path server_files_;
  const char* phase_ = "before it was ready";
  absl::Duration others_cpu_time_;
  v1::ServerResult result_;
};

}  // namespace

absl::StatusOr<TaskOutcome> RunService(const v1::Step& step, const TaskContext& context,
                                       const RemoteLoad& remote_load) {
  ASSIGN_OR_RETURN(const int port, FreePort());
  return ServiceRun(step, context, remote_load, port).Run();
}

}  // namespace perflab::agent
