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
// Time for `docker run`, say, to pass the signal on. Otherwise its container would stay.
constexpr absl::Duration kGraceToStop = absl::Seconds(3);
// The pause between probes is the wait so far over this, so start-up times are right to about 1%.
constexpr int kPauseDivisor = 100;
// In effect none: each thing that is waited for has a limit of its own.
constexpr absl::Duration kServerTimeout = absl::Hours(24 * 30);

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
    // Otherwise another program's speed would pass for the server's.
    if (ProbeUrl(url_, kLongestProbe).answered)
      return BadInput("something answers at ", url_.text,
                      " before the server has started; stop it");
    TaskContext server_context = ContextFor("-server", cores_.server);
    if (service_.remote_load()) server_context.values["host"] = {"0.0.0.0"};
    server_files_ = FilesFolder(server_context);
    v1::Task task = service_.server();
    *task.mutable_timeout() = protocol::ToProto(kServerTimeout);
    const absl::Time start = protocol::SteadyNow();
    ASSIGN_OR_RETURN(server_, RunningTask::Start(std::move(task), std::move(server_context)));
    ASSIGN_OR_RETURN(TaskOutcome outcome, Measure());

    const bool ended_early = server_->HasEnded();
    server_->AskToStop(kGraceToStop);
    ASSIGN_OR_RETURN(TaskOutcome stopped, server_->Finish());
    if (ended_early) {
      const std::string& how = stopped.result.failure();
      outcome = FailedOutcome(how.empty() ? absl::StrCat("the server exited ", phase_,
                                                         "; it must stay in the foreground")
                                          : absl::StrCat("the ", how, " ", phase_));
    } else if (outcome.result.failure().empty() && ProbeUrl(url_, kLongestProbe).answered) {
      outcome =
          FailedOutcome(absl::StrCat("something still answers at ", url_.text,
                                     " after the server was stopped; it must end on SIGTERM"));
    }
    result_.set_load_ns(outcome.result.usage().wall_ns());
    outcome.result.mutable_usage()->set_wall_ns(
        absl::ToInt64Nanoseconds(protocol::SteadyNow() - start));
    outcome.tree_cpu_time = load_cpu_time_ + stopped.tree_cpu_time;
    result_.set_log_tail(stopped.result.log_tail());
    *outcome.result.mutable_server() = result_;
    return outcome;
  }

 private:
  TaskContext ContextFor(const char* role, const std::vector<int>& cpus) const {
    TaskContext context = context_;
    context.scratch += role;
    context.cpus = cpus;
    return context;
  }

  absl::StatusOr<TaskOutcome> Measure() {
    const absl::Time start = protocol::SteadyNow();
    ASSIGN_OR_RETURN(const ProbeResult ready, AwaitAnswer());
    if (!ready.answered) return FailedOutcome("the server was not ready after " + WaitText(ready));
    result_.set_startup_ns(absl::ToInt64Nanoseconds(protocol::SteadyNow() - start));

    phase_ = "under load";
    if (const absl::Duration warm_up = protocol::FromProto(service_.warm_up());
        warm_up > absl::ZeroDuration())
      RETURN_IF_ERROR(RunLoad(warm_up).status());
    if (service_.has_profiler()) return Profile();
    const absl::Duration before = server_->UsageSoFar().cpu_time;
    ASSIGN_OR_RETURN(TaskOutcome outcome, RunLoad(absl::InfiniteDuration()));
    const TreeUsage after = server_->UsageSoFar();
    result_.set_cpu_ns(absl::ToInt64Nanoseconds(after.cpu_time - before));
    result_.set_peak_memory_bytes(after.peak_memory_bytes);
    // A load tool does not count the requests that a hung server never answers.
    ASSIGN_OR_RETURN(const ProbeResult alive, AwaitAnswer());
    if (alive.answered) return outcome;
    return FailedOutcome("after its load, the server hung for " + WaitText(alive));
  }

  absl::Duration AnswerTimeout() const { return protocol::FromProto(service_.server().timeout()); }

  // How long the server was waited for, and what happened last.
  std::string WaitText(const ProbeResult& last) const {
    return absl::StrCat(absl::FormatDuration(AnswerTimeout()), "; ", url_.text,
                        " gave: ", last.problem);
  }

  // Probes until the server answers, ends or runs out of time, and gives the last probe.
  absl::StatusOr<ProbeResult> AwaitAnswer() {
    // Otherwise the probes would take the server's processor.
    std::vector<int> previous_cpus;
    if (!cores_.load.empty()) {
      ASSIGN_OR_RETURN(previous_cpus, PinThread(cores_.load));
    }
    const absl::Duration timeout = AnswerTimeout();
    const absl::Time start = protocol::SteadyNow();
    ProbeResult probe;
    while (true) {
      probe = ProbeUrl(url_, std::min(timeout, kLongestProbe));
      const absl::Duration waited = protocol::SteadyNow() - start;
      if (probe.answered || waited >= timeout || server_->HasEnded()) break;
      absl::SleepFor(std::clamp(waited / kPauseDivisor, kShortestPause, kLongestPause));
    }
    if (!previous_cpus.empty()) RETURN_IF_ERROR(PinThread(previous_cpus).status());
    return probe;
  }

  // With a limit, it is only there to keep the server busy, and its log is dropped.
  absl::StatusOr<TaskOutcome> RunLoad(absl::Duration limit) {
    TaskContext context = ContextFor("", cores_.load);
    context.abandoned = [this] { return context_.abandoned() || server_->HasEnded(); };
    if (limit != absl::InfiniteDuration()) context.log = [](const std::string&) {};
    if (context.abandoned()) return FailedOutcome("the load was stopped");
    ASSIGN_OR_RETURN(TaskOutcome outcome, service_.remote_load()
                                              ? RunRemoteLoad(limit, context)
                                              : RunTaskFor(limit, step_.task(), context));
    load_cpu_time_ += outcome.tree_cpu_time;
    return outcome;
  }

  absl::StatusOr<TaskOutcome> RunRemoteLoad(absl::Duration limit,
                                            const TaskContext& context) const {
    v1::LoadRequest request;
    *request.mutable_tag() = step_.tag();
    request.set_port(port_);
    if (limit != absl::InfiniteDuration()) *request.mutable_limit() = protocol::ToProto(limit);
    ASSIGN_OR_RETURN(const std::optional<v1::LoadResult> reply,
                     remote_load_(std::move(request), context.abandoned));
    if (!reply) return FailedOutcome("the load was stopped");
    if (!reply->fault().empty()) return Failure("on the load machine, ", reply->fault());
    context.log(reply->log());
    return TaskOutcome{.result = reply->result(), .collected = reply->collected()};
  }

  absl::StatusOr<TaskOutcome> Profile() {
    constexpr absl::Duration kLongestLoad = absl::Seconds(5);
    TaskContext context = ContextFor("-profiler", cores_.load);
    context.values["server_files"] = {server_files_.string()};
    std::vector<std::string>& processes = context.values["processes"];
    for (const int id : server_->UsageSoFar().processes) processes.push_back(absl::StrCat(id));
    ASSIGN_OR_RETURN(const auto profiler, RunningTask::Start(service_.profiler(), context));
    while (!profiler->HasEnded()) {
      ASSIGN_OR_RETURN(TaskOutcome load, RunLoad(kLongestLoad));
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
  absl::Duration load_cpu_time_;
  v1::ServerResult result_;
};

}  // namespace

absl::StatusOr<TaskOutcome> RunService(const v1::Step& step, const TaskContext& context,
                                       const RemoteLoad& remote_load) {
  ASSIGN_OR_RETURN(const int port, FreePort());
  return ServiceRun(step, context, remote_load, port).Run();
}

}  // namespace perflab::agent
