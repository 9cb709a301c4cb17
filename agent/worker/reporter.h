#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "agent/outbox.h"
#include "agent/tasks/task_runner.h"
#include "agent/worker/log_filter.h"

namespace perflab::agent {

struct ReporterOptions {
  double max_load = 0;
  std::function<MachineState()> read_machine_state = ReadMachineState;
  // The kernel cannot say what else went on in much less time than this.
  absl::Duration shortest_observation = absl::Milliseconds(200);
};

// Makes one job's reports, and attaches the machine's conditions to each launch. An observation
// runs from one reading of the machine to the next. Short launches share one, and are sent
// together, since doing either for each would take longer than they do.
class Reporter {
 public:
  // `outbox` must outlive it.
  Reporter(ReporterOptions options, v1::Lease lease, Outbox& outbox)
      : options_(std::move(options)), lease_(std::move(lease)), outbox_(&outbox) {}

  void AddSecret(const std::string& secret) { log_.AddSecret(secret); }

  // These three send at once, unless an observation is under way.
  void Log(std::string log, std::string phase = "");
  void AddResult(const v1::StepTag& tag, TaskOutcome outcome);
  void Send(const v1::Report& report);

  // Starts an observation if none is under way. It first lets uploads finish, so that none runs
  // beside a launch.
  void BeginLaunch();

  // Sends what is held if the launch turns out to be long, so that the controller knows of it.
  void OnLaunchStillRunning();

  // Ends the observation if it has lasted long enough. It then returns the conditions, and
  // attaches them to the results that are held.
  std::optional<v1::Conditions> EndLaunch(absl::Duration wall, absl::Duration cpu);

  // Ends any observation, and sends everything.
  void Flush();

 private:
  struct Observation {
    absl::Time start;
    MachineState before;
    absl::Duration launches_cpu;
    absl::Duration launches_wall;
  };

  struct HeldReport {
    v1::Report report;
    std::string collected;
  };

  v1::Conditions EndObservation();
  void HoldUnsent(std::string collected = "");
  void SendHeld();

  ReporterOptions options_;
  v1::Lease lease_;
  Outbox* outbox_;
  LogFilter log_;
  std::optional<Observation> observation_;
  absl::Time launch_start_;
  v1::Report unsent_;  // The log and phase since the last result.
  std::vector<HeldReport> held_;
};

}  // namespace perflab::agent
