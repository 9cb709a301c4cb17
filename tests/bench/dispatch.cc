// Simulated agents, which run nothing, on real streams to a real controller.
#include <sys/resource.h>
#include <deque>

#include <mutex>
#include <random>

#include "absl/strings/match.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "common/grpc_client/client.h"
#include "common/rpc/connection.h"
#include "common/rpc/secrets.h"
#include "common/system/periodic.h"
#include "perflab/v1/agent.grpc.pb.h"
#include "tests/bench/comparison.h"

namespace perflab::test {
namespace {

constexpr int kQueuedForAgent = 50;
constexpr int kDispatches = 2000;
constexpr const char* kShortLease = "--lease 10s";

class SimulatedAgent {
 public:
  SimulatedAgent(const v1::Connection& join, const std::string& name)
      : peer_("controller", join.controller(), join.certificate_authority(), join.token()) {
    v1::EnrollRequest request;
    request.set_name(name);
    request.set_token(Must(rpc::NewToken()));
    Must(peer_.Call(&v1::Agents::Stub::Enroll, request));
    context_ = peer_.WithToken(request.token()).NewContext(absl::Hours(1));
    stream_ = v1::Agents::Stub(peer_.channel()).Work(context_.get());
    v1::AgentMessage opening;
    opening.mutable_hello()->mutable_facts()->set_os("linux");
    Send(opening);
    reader_ = std::jthread([this] { Listen(); });
  }
  SimulatedAgent(const SimulatedAgent&) = delete;
  ~SimulatedAgent() { context_->TryCancel(); }

  void Send(const v1::AgentMessage& message) {
    const std::lock_guard lock(writing_);
    stream_->Write(message);
  }

  // Ends its job, and gives the time from its last report to the next job's first stage.
  double TakeNextJob() {
    if (!stage_.has_lease()) AwaitStage();
    const uint64_t job = stage_.lease().job_id();
    absl::Time reported;
    while (stage_.lease().job_id() == job) {
      v1::AgentMessage message;
      *message.mutable_report()->mutable_lease() = stage_.lease();
      message.mutable_report()->set_sequence(stage_.number());
      message.mutable_report()->set_stage_done(stage_.number());
      reported = absl::Now();
      Send(message);
      AwaitStage();
    }
    return absl::ToDoubleNanoseconds(absl::Now() - reported);
  }

 private:
  // As a real agent does, or gRPC would leave the controller's pings unanswered.
  void Listen() {
    for (v1::ControllerMessage message; stream_->Read(&message);) {
      if (!message.has_stage()) continue;
      const absl::MutexLock lock(&reading_);
      arrived_ = message.stage();
    }
  }

  void AwaitStage() {
    const absl::MutexLock lock(&reading_);
    const auto has_come = [this] { return arrived_.has_lease(); };
    if (!reading_.AwaitWithTimeout(absl::Condition(&has_come), absl::Minutes(1)))
      throw std::runtime_error("an agent got no work");
    stage_ = std::exchange(arrived_, {});
  }

  rpc::Client peer_;
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::AgentMessage, v1::ControllerMessage>> stream_;
  std::mutex writing_;
  v1::Stage stage_;
  absl::Mutex reading_;
  v1::Stage arrived_;
  std::jthread reader_;
};

// The 99th percentile of dispatch. `meanwhile` runs while every agent holds a job.
double SlowDispatch(World& world, int count, const std::function<void()>& meanwhile) {
  world.Shell(
      absl::StrCat("perflab token create --role join --format json >~/join --uses ", count));
  const v1::Connection join = Must(rpc::LoadConnection(world / "join"));
  std::deque<SimulatedAgent> agents;
  for (int at = 0; at < count; ++at) agents.emplace_back(join, absl::StrCat("agent", at));
  v1::AgentMessage heartbeat;
  heartbeat.mutable_heartbeat();
  size_t next = 0;
  // Each every 2 s or so, as a lease of 10 s asks.
  const std::jthread beating = system::RunPeriodically(std::chrono::milliseconds(10), [&] {
    for (int sent = 0; sent < count / 200; ++sent) agents[next++ % count].Send(heartbeat);
  });
  world.Commit({{"perflab.toml", ProjectWith("format = 'command'\nrun = ['true']")}});
  for (int run = 0; run <= kQueuedForAgent; ++run)
    world.Shell("perflab run --base HEAD --diff HEAD --rounds 1 --detach");

  std::mt19937 random(1);
  std::vector<double> times(kDispatches);
  for (double& time : times) time = agents[random() % count].TakeNextJob();
  std::ranges::sort(times);
  meanwhile();
  return times[kDispatches * 99 / 100];
}

}  // namespace

void BenchDispatch() {
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  rpc::SilenceLibraryLogs();

  World small;
  small.StartController(kShortLease);
  small.StartAnalyzer();
  const double floor = SlowDispatch(small, 200, [] {});

  World large;
  StartWithWideMatrix(large, kShortLease);
  double peak = 0;
  const double slow = SlowDispatch(large, 2000, [&] {
    for (const absl::Time end = absl::Now() + absl::Seconds(15); absl::Now() < end;)
      large.Shell(kWideMatrix);
    if (absl::StrContains(Contents(large / "0.log"), "was interrupted"))
      throw std::runtime_error("a lease was lost");
    peak = PeakOfRunning(ProcFolder(large, "perflab controller --data $HOME/"));
  });
  Print({"Dispatch, p99, with 2,000 agents and 100,000 jobs", "200 and 10,000", {slow, floor}, 2});
  Print({.work = "The controller's peak memory, with matrices too; no lease was lost",
         .beside = "1 GB",
         .readings = {peak, 1e9},
         .most = 1,
         .unit = "B"});
}

}  // namespace perflab::test
