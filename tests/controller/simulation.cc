#include "tests/controller/simulation.h"

#include <list>
#include <random>
#include "agent/inbox.h"
#include "agent/outbox.h"
#include "controller/dispatch/dispatcher.h"
#include "controller/planning/fan_out.h"
#include "controller/store/records.h"
#include "controller/upkeep/check.h"
#include "model/run_queries.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

using controller::Key;
using controller::Table;

constexpr uint64_t kMachines = 3;
constexpr int kStormySteps = 250;
constexpr int kMostCalmSteps = 20'000;

// Thrown from inside a write, so that the controller dies between storing and telling.
struct PowerCut {};

void Require(bool holds, const std::string& rule) {
  if (!holds) throw std::runtime_error(rule);
}

class MemorySpool : public agent::Spool {
 public:
  absl::StatusOr<std::map<uint64_t, v1::SpoolEntry>> Load() override { return entries_; }
  absl::Status Save(uint64_t number, const v1::SpoolEntry& entry) override {
    entries_[number] = entry;
    return absl::OkStatus();
  }
  void Remove(uint64_t number) override { entries_.erase(number); }

 private:
  std::map<uint64_t, v1::SpoolEntry> entries_;
};

struct ControllerProcess {
  ControllerProcess(MemoryEngine& engine, const absl::Time& now)
      : store(engine), dispatcher(store, machines, launches, {}, [&now] { return now; }) {
    Must(machines.Load());
    Must(dispatcher.Recover());
  }

  controller::Store store;
  controller::TokenRegistry tokens{store};
  controller::MachineRegistry machines{store, tokens};
  controller::LaunchStore launches{store, machines};
  controller::Dispatcher dispatcher;
};

// One gRPC stream. Each end learns of a cut in its own time, and the controller may go on reading
// an old stream after the agent has opened a new one.
struct Stream {
  uint64_t machine = 0;
  std::shared_ptr<controller::AgentLink> link = std::make_shared<controller::AgentLink>();
  std::deque<v1::Report> up;
  std::deque<v1::ControllerMessage> down;
  bool cut = false;
};

struct AgentProcess {
  explicit AgentProcess(agent::Spool& spool) : outbox(spool) { Must(outbox.Recover()); }

  agent::Inbox inbox;
  agent::Outbox outbox;
  std::shared_ptr<Stream> stream;
  std::optional<v1::Stage> stage;
  int next_step = 0;
};

class Simulation {
 public:
  Simulation(uint32_t seed, SimulationTotals& totals) : random_(seed), totals_(totals) {}

  void Run(const std::function<void(MemoryEngine&)>& plant) {
    controller::Batch batch;
    for (uint64_t id = 1; id <= kMachines; ++id) {
      batch.Put(Key(Table::kMachine, id),
                Proto<v1::Machine>(absl::StrCat("enrolled: true facts { os: 'linux' } name: 'm", id,
                                                "' id: ", id)));
      agents_[id].emplace(spools_[id]);
    }
    Must(controller::Store(engine_).Write(std::move(batch)));
    if (plant) plant(engine_);
    lab_.emplace(engine_, now_);
    for (uint64_t count = 1 + Below(3); count > 0; --count) unanswered_.push_back(NewRun(count));

    // Some schedules are a few faults in a working lab, and some are little else.
    const uint64_t fault_odds = 3 + Below(40);
    engine_.after_write = [&] {
      return Below(10 * fault_odds) == 0 ? throw PowerCut() : absl::OkStatus();
    };
    for (int step = 0; step < kStormySteps; ++step) Step(Below(fault_odds) == 0);
    engine_.after_write = nullptr;
    engine_.full = false;
    for (int step = 0; step % 20 != 0 || !IsOver(); ++step) {
      Require(step < kMostCalmSteps, "every run ends");
      Step(false);
    }
    RestartController();
    CheckResults();
  }

 private:
  uint64_t Below(uint64_t limit) { return random_() % limit; }

  v1::Run NewRun(uint64_t number) {
    static const auto usual = Proto<v1::RunRequest>(R"(
        config { repository { location: "." } suites { name: "s" format: "command" run { by_os { key: "default" value { shell: "x" } } } } }
        arms { revision { id: "a" } } arms { revision { id: "b" } })");
    v1::RunRequest request = usual;
    request.mutable_config()->set_project(Below(2) == 0 ? "p" : "q");
    request.set_rounds(1 + Below(3));
    request.set_priority(static_cast<v1::Priority>(Below(4)));
    request.set_spread(static_cast<v1::Spread>(Below(3)));
    request.set_request_id(absl::StrCat(number));
    v1::Run run = Must(controller::AcceptRequest(request));
    for (const v1::Job& job : Must(controller::FanOut(run, lab_->machines.All())))
      *run.add_jobs() = job;
    return run;
  }

  void Step(bool faulty) {
    const uint64_t machine = 1 + Below(kMachines);
    try {
      faulty ? Fault(machine) : Progress(machine);
    } catch (const PowerCut&) {
      ++totals_.faults;
      RestartController();
    }
    if (faulty) CheckLeases();
  }

  void Progress(uint64_t machine) {
    now_ += absl::Milliseconds(100);
    if (Below(10) == 0) Must(lab_->dispatcher.Tick());
    if (!unanswered_.empty() && Below(10) == 0) {
      runs_.push_back(Must(lab_->dispatcher.Enqueue(unanswered_.back(), "digest")));
      unanswered_.pop_back();
    }
    AgentProcess& agent = *agents_[machine];
    for (uint64_t turn = Below(4); turn > 0; --turn) Work(agent, /*faults=*/false);
    if (agent.stream == nullptr) Connect(machine);
    Exchange(agent);
    for (auto stream = streams_.begin(); stream != streams_.end();) {
      stream = (*stream)->machine != machine || Serve(**stream) ? std::next(stream)
                                                                : streams_.erase(stream);
    }
  }

  void Fault(uint64_t machine) {
    ++totals_.faults;
    const std::shared_ptr<Stream> stream = agents_[machine]->stream;
    const uint64_t kind = Below(9);
    if (kind == 0) RestartController();
    if (kind <= 3 && kind >= 1 && stream != nullptr) {
      stream->cut = true;
      stream->up.resize(Below(stream->up.size() + 1));
      stream->down.resize(Below(stream->down.size() + 1));
    }
    if (kind == 1) agents_[machine].emplace(spools_[machine]);
    if (kind == 4 && stream != nullptr && !stream->up.empty())
      stream->up.push_front(stream->up.front());
    if (kind == 4 && stream != nullptr && !stream->down.empty())
      stream->down.push_front(stream->down.front());
    if (kind == 5) {
      now_ += absl::Minutes(1 << Below(12)) / 8;
      Must(lab_->dispatcher.Tick());
    }
    if (kind == 6) engine_.full = !engine_.full;
    if (kind == 7) Work(*agents_[machine], /*faults=*/true);
    if (kind == 8 && !runs_.empty() && Below(5) == 0)
      Must(lab_->dispatcher.Cancel(runs_[Below(runs_.size())], "admin"));
  }

  void RestartController() {
    for (const std::shared_ptr<Stream>& stream : streams_) stream->cut = true;
    streams_.clear();
    engine_.Crash();
    lab_.emplace(engine_, now_);
  }

  void Connect(uint64_t machine) {
    AgentProcess& agent = *agents_[machine];
    agent.stream = streams_.emplace_back(std::make_shared<Stream>(Stream{.machine = machine}));
    agent.outbox.SetConnected(true);
    v1::Hello hello;
    agent.inbox.AddLeaseTo(hello);
    Must(lab_->dispatcher.Connect(machine, hello, agent.stream->link));
  }

  // Every launch reports a time that no other does, by which it is later recognised.
  void Work(AgentProcess& agent, bool faults) {
    if (agent.stage && !agent.inbox.Holds(agent.stage->lease())) agent.stage.reset();
    if (!agent.stage && agent.inbox.HasStage()) {
      agent.stage = agent.inbox.Take();
      agent.next_step = 0;
    }
    if (!agent.stage) return;
    const auto& steps = agent.stage->steps();
    v1::Report report;
    *report.mutable_lease() = agent.stage->lease();
    if (faults) {
      report.set_fault("its disk is full");
    } else if (agent.next_step == steps.size()) {
      report.set_stage_done(agent.stage->number());
    } else {
      const v1::Step& step = steps[agent.next_step++];
      *report.mutable_result()->mutable_tag() = step.tag();
      if (step.slot() != 0) report.mutable_result()->mutable_usage()->set_wall_ns(++last_time_);
      if (agent.next_step == steps.size() || steps[agent.next_step].slot() != step.slot())
        report.mutable_result()->set_slot_done(step.slot());
    }
    if (!report.has_result()) agent.stage.reset();
    agent.outbox.Push(report);
  }

  void Exchange(AgentProcess& agent) {
    Stream& stream = *agent.stream;
    while (const auto entry = agent.outbox.NextToSend({})) {
      if (!stream.cut) stream.up.push_back(entry->report());
    }
    for (uint64_t turn = Below(5); turn > 0 && !stream.down.empty();
         --turn, stream.down.pop_front()) {
      const v1::ControllerMessage& message = stream.down.front();
      if (message.has_stage()) agent.inbox.Offer(message.stage());
      if (message.has_ack()) agent.outbox.Acknowledge(message.ack());
      if (message.has_release()) agent.inbox.Release(message.release());
    }
    if (!stream.cut || Below(3) != 0) return;
    agent.stream = nullptr;
    agent.outbox.SetConnected(false);
  }

  // False once the controller is done with the stream.
  bool Serve(Stream& stream) {
    if (!stream.cut) lab_->dispatcher.NoteContact(stream.machine);
    for (uint64_t turn = Below(5); turn > 0 && !stream.up.empty(); --turn) {
      const v1::Report report = std::move(stream.up.front());
      stream.up.pop_front();
      const absl::Status stored = lab_->dispatcher.Receive(stream.machine, report, "");
      if (absl::IsResourceExhausted(stored)) {
        stream.cut = true;
        stream.up.clear();
        break;
      }
      Must(stored);
      if (report.result().has_usage()) acknowledged_.insert(report.result().usage().wall_ns());
      v1::ControllerMessage ack;
      *ack.mutable_ack()->mutable_lease() = report.lease();
      ack.mutable_ack()->set_sequence(report.sequence());
      stream.link->Send(ack);
    }
    for (v1::ControllerMessage& message : stream.link->TakeAll()) {
      if (!stream.cut) stream.down.push_back(std::move(message));
      if (!stream.cut && stream.down.back().has_stage()) CheckLeases();
    }
    if (!stream.cut || !stream.up.empty() || Below(4) != 0) return true;
    lab_->dispatcher.Disconnect(stream.machine, stream.link);
    return false;
  }

  void CheckLeases() {
    std::set<uint64_t> busy;
    for (const v1::Job& job : Must(lab_->store.All<v1::Job>(Key(Table::kJob)))) {
      Require(job.state() != v1::STATE_RUNNING || busy.insert(job.machine_id()).second,
              "one job at a time on a machine");
    }
  }

  bool IsOver() {
    return unanswered_.empty() &&
           Must(lab_->store.All<v1::OpenJob>(Key(Table::kOpenJob))).empty() &&
           std::ranges::all_of(agents_,
                               [](const auto& entry) { return entry.second->outbox.bytes() == 0; });
  }

  void CheckResults() {
    std::multiset<int64_t> stored;
    std::map<std::tuple<uint64_t, uint64_t, uint32_t, uint32_t>, int> arms_in_round;
    for (const v1::Launch& launch : Must(lab_->store.All<v1::Launch>(Key(Table::kLaunch)))) {
      stored.insert(static_cast<int64_t>(launch.measurements(0).samples(0)));
      ++arms_in_round[{launch.job_id(), launch.machine_id(), launch.round(), launch.attempt()}];
    }
    for (const int64_t time : acknowledged_)
      Require(stored.contains(time), "an acknowledged result is never lost");
    for (const int64_t time : stored)
      Require(stored.count(time) == 1, "each result is stored once");
    totals_.launches += stored.size();
    Require(Must(lab_->store.All<v1::Run>(Key(Table::kRun))).size() == runs_.size(),
            "each request makes one run");
    for (const uint64_t id : runs_) {
      const v1::Run run = Must(controller::LoadRunWithJobs(lab_->store, id));
      Require(model::HasEnded(run.state()), "every run ends");
      for (const v1::Job& job : run.jobs()) {
        if (job.state() != v1::STATE_SUCCEEDED || job.spread() == v1::SPREAD_SHARD) continue;
        ++totals_.succeeded_jobs;
        totals_.retried_jobs += job.attempt() > 1 ? 1 : 0;
        std::set<uint32_t> whole;
        for (const auto& [round, arms] : arms_in_round) {
          if (std::get<0>(round) == job.id() && std::get<1>(round) == job.machine_id() && arms == 2)
            whole.insert(std::get<2>(round));
        }
        Require(whole.size() == run.rounds(), "a job that succeeded has all its rounds");
      }
    }
    const v1::CheckResponse checked = controller::CheckRecords(lab_->store);
    for (const std::string& problem : checked.problems()) Require(false, problem);
  }

  std::mt19937_64 random_;
  SimulationTotals& totals_;
  absl::Time now_ = absl::UnixEpoch();
  MemoryEngine engine_;
  std::optional<ControllerProcess> lab_;
  std::map<uint64_t, MemorySpool> spools_;
  std::map<uint64_t, std::optional<AgentProcess>> agents_;
  std::list<std::shared_ptr<Stream>> streams_;
  std::vector<v1::Run> unanswered_;
  std::vector<uint64_t> runs_;
  std::set<int64_t> acknowledged_;
  int64_t last_time_ = 0;
};

}  // namespace

std::string Simulate(uint32_t seed, SimulationTotals& totals,
                     const std::function<void(MemoryEngine&)>& plant) {
  try {
    Simulation(seed, totals).Run(plant);
    return "";
  } catch (const std::runtime_error& broken) {
    return broken.what();
  }
}

}  // namespace perflab::test
